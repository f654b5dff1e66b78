#pragma once

#include <memory>
#include <string_view>

#include "input/bytes/byte_source.hpp"
#include "input/formats/csv_format.hpp"
#include "input/formats/format.hpp"
#include "input/options.hpp"

namespace wmark {

// Settles a source's format by the options, else by its name and first bytes. Leaves `bytes` at
// the first record, and replaces them if they have to be rewritten.
[[nodiscard]] std::unique_ptr<Format> detect_format(std::unique_ptr<PeekedBytes>& bytes,
                                                    const SourceTraits& source,
                                                    const ReadOptions& options);

[[nodiscard]] std::string_view without_archive_suffix(std::string_view name);

}  // namespace wmark

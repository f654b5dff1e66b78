#pragma once

#include <string>
#include <vector>

namespace wmark {

// The files that `sources` name, in order; a folder gives all below it, in name order. Names that
// begin with a dot or an underscore, such as _SUCCESS, and the command's own `outputs`, are left
// out of folders. Throws if a source does not exist or is one of the outputs.
[[nodiscard]] std::vector<std::string> expand_paths(const std::vector<std::string>& sources,
                                                    const std::vector<std::string>& outputs);

}  // namespace wmark

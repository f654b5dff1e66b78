#pragma once

#include <memory>

#include "engine/cell_layout.hpp"
#include "engine/state/open_tables.hpp"
#include "engine/watermark.hpp"

namespace wmark {

// Builds each window from slices as it seals, at a cost that follows its rows. A slice is the table
// of the events that count in one range of windows.
class Assembler {
 public:
  Assembler() = default;
  Assembler(const Assembler&) = delete;
  Assembler& operator=(const Assembler&) = delete;
  virtual ~Assembler() = default;

  // Windows come in order, and every one that has rows comes. Rows with no events do not count.
  virtual StateTable& assemble(Window window) = 0;

  // Lets go of what `next`, the window after the one assembled, does not need. Returns whether
  // anything is carried into it.
  virtual bool move_on(Window assembled, Window next) = 0;

  // Picks up from restored tables, and returns the same.
  virtual bool resume(Watermark watermark) = 0;

  [[nodiscard]] virtual size_t private_bytes() const = 0;
};

// For tumbling and cumulative windows, whose slices stay until their period ends.
[[nodiscard]] std::unique_ptr<Assembler> make_growing_assembler(OpenTables& tables,
                                                                const CellLayout& layout);

// For hopping windows, whose slices come and go.
[[nodiscard]] std::unique_ptr<Assembler> make_sliding_assembler(OpenTables& tables,
                                                                const CellLayout& layout);

}  // namespace wmark

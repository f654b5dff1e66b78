#pragma once

#include <memory>

#include "engine/cell_layout.hpp"
#include "engine/state/open_tables.hpp"
#include "engine/watermark.hpp"

namespace wmark {

// Builds each window from slices as it seals, at a cost proportional to the window's rows. A slice
// is the table of the events that count in one range of windows.
class Assembler {
 public:
  Assembler() = default;
  Assembler(const Assembler&) = delete;
  Assembler& operator=(const Assembler&) = delete;
  virtual ~Assembler() = default;

  // Must be called in order, for every window that has rows. Ignore result rows with no events.
  virtual StateTable& assemble(Window window) = 0;

  // Frees the state that `next`, the window after `assembled`, does not need. Returns true if any
  // state carries over into `next`.
  virtual bool move_on(Window assembled, Window next) = 0;

  // Rebuilds from restored tables. Returns true if any state carries over, as `move_on` does.
  virtual bool resume(Watermark watermark) = 0;

  [[nodiscard]] virtual size_t private_bytes() const = 0;
};

// For tumbling and cumulative windows, whose slices stay until their period ends.
[[nodiscard]] std::unique_ptr<Assembler> make_growing_assembler(OpenTables& tables,
                                                                const CellLayout& layout);

// For hopping windows, where slices enter and leave as the window slides.
[[nodiscard]] std::unique_ptr<Assembler> make_sliding_assembler(OpenTables& tables,
                                                                const CellLayout& layout);

}  // namespace wmark

#pragma once

#include <nanobind/nanobind.h>

#include <exception>
#include <memory>
#include <string>

#include "commands/console.hpp"
#include "input/tables/table_source.hpp"
#include "output/parquet_encoder.hpp"
#include "output/row_columns.hpp"

namespace wmark {

namespace nb = nanobind;

// Of an object that has `__arrow_c_stream__`. The GIL is held.
[[nodiscard]] std::unique_ptr<StreamSource> source_of(nb::handle table);

// A TableOpener that reads through PyArrow.
[[nodiscard]] std::unique_ptr<TableSource> open_with_pyarrow(const std::string& path,
                                                             TableFormat format);

// A ParquetEncoderMaker that writes through PyArrow.
[[nodiscard]] std::unique_ptr<ParquetEncoder> make_pyarrow_encoder();

// The console of work that Python asked for.
class Host {
 public:
  Host();
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;
  ~Host() = default;

  // Does the work without the GIL. Ctrl-C asks it to stop, so that a ledger commits, and then
  // raises.
  void run(const std::function<void(Console&)>& work);

  [[nodiscard]] nb::bytes take_text();
  [[nodiscard]] nb::list take_columns();

 private:
  bool is_interrupted();

  std::string text_;
  RowColumns rows_;
  Output out_;
  Console console_;
  Duration next_signal_check_ = 0;
  std::exception_ptr interruption_;
};

[[nodiscard]] inline nb::bytes as_bytes(const std::string& text) {
  return nb::bytes(text.data(), text.size());
}

[[nodiscard]] inline std::string text_of(nb::handle bytes) {
  const auto held = nb::cast<nb::bytes>(bytes);
  return {held.c_str(), held.size()};
}

// File names need not be UTF-8.
[[nodiscard]] inline nb::str as_str(const std::string& text) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "surrogateescape"));
}

}  // namespace wmark

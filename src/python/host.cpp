#include "python/host.hpp"

#include <nanobind/ndarray.h>

#include <nanobind/stl/vector.h>

#include <array>

namespace wmark {
namespace {

// What goes wrong inside PyArrow is, when reading, damage in the file.
template <typename Fault = InputFault, typename Call>
auto with_gil(const Call& call) {
  const nb::gil_scoped_acquire gil;
  try {
    return call();
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_Exception) || error.matches(PyExc_MemoryError)) throw;
    throw Fault(nb::str(error.value()).c_str());
  }
}

// An object with Python's buffer protocol, which owns the bytes.
nb::object handed_over(LargeVector<char> bytes) {
  using Bytes = LargeVector<char>;
  if (bytes.empty()) return nb::bytes("");
  auto held = std::make_unique<Bytes>(std::move(bytes));
  const nb::capsule owner(held.get(),
                          [](void* owned) noexcept { delete static_cast<Bytes*>(owned); });
  Bytes& owned = *held.release();
  return nb::cast(
      nb::ndarray<nb::memview, uint8_t, nb::ndim<1>>(owned.begin(), {owned.size()}, owner));
}

// Each is a Column of _native.pyi.
nb::list handed_over(std::span<RowColumn> rows) {
  constexpr std::array kTypeNames{"text", "time", "integer", "decimal"};
  nb::list columns;
  for (RowColumn& column : rows) {
    nb::list buffers;
    buffers.append(handed_over(std::move(column.validity)));
    buffers.append(handed_over(std::move(column.values)));
    if (column.type == RowColumn::Type::text) buffers.append(handed_over(std::move(column.text)));
    columns.append(nb::make_tuple(as_str(column.name), kTypeNames[static_cast<size_t>(column.type)],
                                  column.length, buffers));
  }
  return columns;
}

// See _files.py, for this class and the next.
class PyArrowSource final : public TableSource {
 public:
  explicit PyArrowSource(nb::object file)
      : file_(std::move(file)), empty_(source_of(file_.attr("empty")())) {}
  ~PyArrowSource() override {
    const nb::gil_scoped_acquire gil;
    file_.reset();
  }

  const ArrowSchema& schema() override { return empty_->schema(); }

  void select(const std::vector<int>& columns) override {
    count_ = with_gil([&] { return nb::cast<int64_t>(file_.attr("select")(columns)); });
  }

  Int96Columns int96_columns() override {
    return with_gil([&] {
      const nb::object found = file_.attr("int96_columns")();
      return Int96Columns{nb::cast<std::vector<size_t>>(found[0]),
                          nb::str(nb::object(found[1])).c_str()};
    });
  }

  Part next() override {
    if (next_ == count_) return {};
    return [this, index = next_++] {
      return with_gil([&] { return source_of(file_.attr("read")(index))->read_all(); });
    };
  }

 private:
  nb::object file_;
  std::unique_ptr<StreamSource> empty_;
  int64_t count_ = 0;
  int64_t next_ = 0;
};

class PyArrowEncoder final : public ParquetEncoder {
 public:
  explicit PyArrowEncoder(nb::object encoder) : encoder_(std::move(encoder)) {}
  ~PyArrowEncoder() override {
    const nb::gil_scoped_acquire gil;
    encoder_.reset();
  }

  std::string encode(std::span<RowColumn> columns) override {
    return with_gil<EncodingFault>(
        [&] { return text_of(encoder_.attr("encode")(handed_over(columns))); });
  }
  std::string finish() override {
    return with_gil<EncodingFault>([&] { return text_of(encoder_.attr("finish")()); });
  }

 private:
  nb::object encoder_;
};

}  // namespace

std::unique_ptr<StreamSource> source_of(nb::handle table) {
  const nb::object capsule = table.attr("__arrow_c_stream__")();
  void* const stream = PyCapsule_GetPointer(capsule.ptr(), "arrow_array_stream");
  if (stream == nullptr) throw nb::python_error();
  const nb::gil_scoped_release no_gil;
  return std::make_unique<StreamSource>(*static_cast<ArrowArrayStream*>(stream));
}

std::unique_ptr<TableSource> open_with_pyarrow(const std::string& path, TableFormat format) {
  return with_gil([&]() -> std::unique_ptr<TableSource> {
    const nb::object file =
        nb::module_::import_("wmark._files")
            .attr(format == TableFormat::parquet ? "ParquetFile" : "IpcFile")(as_str(path));
    if (format != TableFormat::arrow_stream) return std::make_unique<PyArrowSource>(file);
    return source_of(file.attr("stream")());
  });
}

std::unique_ptr<ParquetEncoder> make_pyarrow_encoder() {
  return with_gil<EncodingFault>([] {
    return std::make_unique<PyArrowEncoder>(
        nb::module_::import_("wmark._files").attr("ParquetEncoder")());
  });
}

Host::Host() : out_([this](std::string_view text) { text_ += text; }), console_{out_, {}} {
  rows_.divert(out_);
  console_.environment.wants_stop = [this] { return is_interrupted(); };
  console_.environment.notify = [](const std::string& message) {
    const nb::gil_scoped_acquire gil;
    nb::module_::import_("logging").attr("getLogger")("wmark").attr("warning")(as_str(message));
  };
}

void Host::run(const std::function<void(Console&)>& work) {
  try {
    const nb::gil_scoped_release no_gil;
    work(console_);
  } catch (...) {
    if (!interruption_) throw;
  }
  if (interruption_) std::rethrow_exception(std::exchange(interruption_, nullptr));
}

bool Host::is_interrupted() {
  if (interruption_) return true;
  if (steady_clock() < next_signal_check_) return false;
  const nb::gil_scoped_acquire gil;
  if (PyErr_CheckSignals() != 0) interruption_ = std::make_exception_ptr(nb::python_error());
  // Other Python threads may make each wait for the GIL a long one.
  next_signal_check_ = steady_clock() + 50 * kMillisecond;
  return interruption_ != nullptr;
}

nb::bytes Host::take_text() { return as_bytes(std::exchange(text_, {})); }

nb::list Host::take_columns() {
  std::vector<RowColumn> columns = rows_.take();
  return handed_over(columns);
}

}  // namespace wmark

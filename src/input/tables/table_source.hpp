#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "input/bytes/byte_source.hpp"
#include "input/tables/c_interface.hpp"

// All of this is inline, since the Parquet reader is a module that links nothing else of wmark.
namespace wmark {

// An empty structure of the C interface, to be filled by a producer and released by its last owner.
template <typename T>
[[nodiscard]] std::shared_ptr<T> make_released_later() {
  return std::shared_ptr<T>(new T{}, [](T* held) {
    if (held->release != nullptr) held->release(held);
    delete held;
  });
}

// A record batch.
struct TableChunk {
  std::shared_ptr<ArrowSchema> schema;
  std::shared_ptr<ArrowArray> array;
};

// The columns of a Parquet file that have the deprecated INT96 timestamps. They are read in
// microseconds, since nanoseconds reach only from 1677 to 2262.
struct Int96Columns {
  std::vector<size_t> leaves;  // Their places among the schema's fields that have no children.
  std::string writer;          // The file's `created_by`.
};

// Rows in Arrow's form, as consecutive parts. Damage throws an InputFault.
class TableSource {
 public:
  // Loads a part. Parts may be loaded together, on any threads, while the source lives.
  using Part = std::function<std::vector<TableChunk>()>;

  TableSource() = default;
  TableSource(const TableSource&) = delete;
  TableSource& operator=(const TableSource&) = delete;
  virtual ~TableSource() = default;

  [[nodiscard]] virtual const ArrowSchema& schema() = 0;
  // Only these of the schema's columns, in ascending order, will be looked at.
  virtual void select(const std::vector<int>& /*columns*/) {}
  [[nodiscard]] virtual Int96Columns int96_columns() { return {}; }
  // Empty at the end.
  [[nodiscard]] virtual Part next() = 0;

  [[nodiscard]] std::vector<TableChunk> read_all() {
    std::vector<TableChunk> chunks;
    while (const Part part = next()) {
      for (TableChunk& chunk : part()) chunks.push_back(std::move(chunk));
    }
    return chunks;
  }
};

// Takes a stream over, and makes a part of each of its batches.
class StreamSource : public TableSource {
 public:
  explicit StreamSource(ArrowArrayStream& stream) {
    *stream_ = std::exchange(stream, {});
    if (stream_->release == nullptr) throw InputFault("the stream has been read already");
    check(stream_->get_schema(stream_.get(), schema_.get()));
  }

  const ArrowSchema& schema() override { return *schema_; }

  Part next() override {
    const TableChunk chunk{schema_, make_released_later<ArrowArray>()};
    check(stream_->get_next(stream_.get(), chunk.array.get()));
    if (chunk.array->release == nullptr) return {};
    return [chunk] { return std::vector{chunk}; };
  }

 private:
  void check(int code) {
    if (code == 0) return;
    const char* problem = stream_->get_last_error(stream_.get());
    throw InputFault(problem != nullptr ? problem : "the stream failed");
  }

  std::shared_ptr<ArrowArrayStream> stream_ = make_released_later<ArrowArrayStream>();
  std::shared_ptr<ArrowSchema> schema_ = make_released_later<ArrowSchema>();
};

enum class TableFormat { parquet, arrow_file, arrow_stream };

using TableOpener = std::unique_ptr<TableSource> (*)(const std::string& path, TableFormat format);

}  // namespace wmark

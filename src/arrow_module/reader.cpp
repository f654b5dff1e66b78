// Reads Parquet and Arrow IPC through Apache Arrow C++. `wm` loads this only when it meets such a
// file, since Arrow's libraries take far longer to start than a small job does to finish.
#include <arrow/c/bridge.h>
#include <arrow/io/file.h>
#include <arrow/ipc/reader.h>
#include <arrow/record_batch.h>
#include <arrow/table.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/exception.h>
#include <parquet/file_reader.h>

#include "arrow_module/status.hpp"
#include "input/tables/table_source.hpp"

namespace wmark {
namespace {

TableChunk exported(const arrow::RecordBatch& batch) {
  TableChunk chunk{make_released_later<ArrowSchema>(), make_released_later<ArrowArray>()};
  check(arrow::ExportRecordBatch(batch, chunk.array.get(), chunk.schema.get()));
  return chunk;
}

class FileSource : public TableSource {
 public:
  const ArrowSchema& schema() final { return *schema_; }

 protected:
  explicit FileSource(const std::string& path)
      : file_(checked(arrow::io::ReadableFile::Open(path))) {}
  void describe(const arrow::Schema& schema) { check(arrow::ExportSchema(schema, schema_.get())); }

  std::shared_ptr<arrow::io::ReadableFile> file_;

 private:
  std::shared_ptr<ArrowSchema> schema_ = make_released_later<ArrowSchema>();
};

// A part is a row group.
class ParquetSource final : public FileSource {
 public:
  explicit ParquetSource(const std::string& path) : FileSource(path), reader_(open(nullptr)) {
    std::shared_ptr<arrow::Schema> schema;
    check(reader_->GetSchema(&schema));
    describe(*schema);
  }

  void select(const std::vector<int>& columns) override {
    for (const int column : columns) {
      add_leaves(reader_->manifest().schema_fields[static_cast<size_t>(column)]);
    }
  }

  Int96Columns int96_columns() override {
    const auto metadata = reader_->parquet_reader()->metadata();
    Int96Columns columns{.writer = metadata->created_by()};
    for (int leaf = 0; leaf < metadata->num_columns(); ++leaf) {
      if (metadata->schema()->Column(leaf)->physical_type() == parquet::Type::INT96)
        columns.leaves.push_back(static_cast<size_t>(leaf));
    }
    return columns;
  }

  Part next() override {
    if (next_group_ == reader_->num_row_groups()) return {};
    return [this, group = next_group_++] {
      try {
        return load(group);
      } catch (const parquet::ParquetException& damage) {
        throw InputFault(damage.what());
      }
    };
  }

 private:
  [[nodiscard]] std::unique_ptr<parquet::arrow::FileReader> open(
      std::shared_ptr<parquet::FileMetaData> metadata,
      const std::vector<int>& dictionaries = {}) const {
    parquet::ReaderProperties checks;
    checks.set_page_checksum_verification(true);
    parquet::ArrowReaderProperties properties(/*use_threads=*/false);
    properties.set_pre_buffer(false);
    properties.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);
    for (const int leaf : dictionaries) properties.set_read_dictionary(leaf, true);
    parquet::arrow::FileReaderBuilder builder;
    check(builder.Open(file_, checks, std::move(metadata)));
    return checked(builder.properties(properties)->Build());
  }

  [[nodiscard]] std::vector<TableChunk> load(int group) const {
    // A reader is not for several threads.
    const auto metadata = reader_->parquet_reader()->metadata();
    const auto reader = open(metadata, small_dictionaries(*metadata->RowGroup(group)));
    const auto batches = checked(reader->GetRecordBatchReader({group}, leaves_));
    std::vector<TableChunk> chunks;
    while (const auto batch = checked(batches->Next())) chunks.push_back(exported(*batch));
    return chunks;
  }

  // Texts that take under four bytes each are places in a dictionary, and are quicker left so.
  [[nodiscard]] std::vector<int> small_dictionaries(const parquet::RowGroupMetaData& group) const {
    std::vector<int> small;
    for (const int leaf : leaves_) {
      const auto chunk = group.ColumnChunk(leaf);
      if (chunk->type() == parquet::Type::BYTE_ARRAY && chunk->has_dictionary_page() &&
          chunk->total_uncompressed_size() < 4 * chunk->num_values() &&
          reader_->manifest().GetParent(reader_->manifest().column_index_to_field.at(leaf)) ==
              nullptr)
        small.push_back(leaf);
    }
    return small;
  }

  void add_leaves(const parquet::arrow::SchemaField& field) {
    if (field.is_leaf()) leaves_.push_back(field.column_index);
    for (const auto& child : field.children) add_leaves(child);
  }

  std::unique_ptr<parquet::arrow::FileReader> reader_;
  std::vector<int> leaves_;
  int next_group_ = 0;
};

// A part is a record batch.
class IpcSource final : public FileSource {
 public:
  IpcSource(const std::string& path, bool has_footer) : FileSource(path), has_footer_(has_footer) {
    open({});
    describe(has_footer ? *batches_->schema() : *stream_->schema());
  }

  void select(const std::vector<int>& columns) override { open(columns); }

  Part next() override {
    if (has_footer_ && next_batch_ == batches_->num_record_batches()) return {};
    const auto batch =
        checked(has_footer_ ? batches_->ReadRecordBatch(next_batch_++) : stream_->Next());
    if (!batch) return {};
    return [batch] {
      check(batch->ValidateFull());  // Its offsets come straight from the file.
      return std::vector{exported(*batch)};
    };
  }

 private:
  void open(const std::vector<int>& columns) {
    arrow::ipc::IpcReadOptions options;
    options.included_fields = columns;
    check(file_->Seek(0));
    if (has_footer_) {
      batches_ = checked(arrow::ipc::RecordBatchFileReader::Open(file_, options));
    } else {
      stream_ = checked(arrow::ipc::RecordBatchStreamReader::Open(file_, options));
    }
  }

  bool has_footer_;
  std::shared_ptr<arrow::ipc::RecordBatchFileReader> batches_;
  std::shared_ptr<arrow::RecordBatchReader> stream_;
  int next_batch_ = 0;
};

std::unique_ptr<TableSource> open_table(const std::string& path, TableFormat format) {
  if (format == TableFormat::parquet) return std::make_unique<ParquetSource>(path);
  return std::make_unique<IpcSource>(path, format == TableFormat::arrow_file);
}

}  // namespace
}  // namespace wmark

extern "C" {
[[gnu::visibility("default")]] wmark::TableOpener wmark_table_opener = wmark::open_table;
}

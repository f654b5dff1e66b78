// Encodes rows as Parquet through Apache Arrow C++.
#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/record_batch.h>
#include <parquet/arrow/writer.h>

#include "arrow_module/status.hpp"
#include "output/parquet_encoder.hpp"

namespace wmark {
namespace {

// Keeps what Arrow writes until it is taken.
class HeldBytes final : public arrow::io::OutputStream {
 public:
  std::string take() { return std::exchange(bytes_, {}); }

  using arrow::io::OutputStream::Write;
  arrow::Status Write(const void* data, int64_t size) override {
    bytes_.append(static_cast<const char*>(data), static_cast<size_t>(size));
    position_ += size;
    return arrow::Status::OK();
  }
  [[nodiscard]] arrow::Result<int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  [[nodiscard]] bool closed() const override { return false; }

 private:
  std::string bytes_;
  int64_t position_ = 0;
};

std::shared_ptr<arrow::DataType> arrow_type_of(const RowColumn& column) {
  switch (column.type) {
    case RowColumn::Type::text: return arrow::large_utf8();
    case RowColumn::Type::time: return arrow::timestamp(arrow::TimeUnit::MICRO, "UTC");
    case RowColumn::Type::integer: return arrow::int64();
    case RowColumn::Type::decimal: break;
  }
  return arrow::decimal128(38, 12);
}

// It points into the columns.
std::shared_ptr<arrow::RecordBatch> batch_of(std::span<const RowColumn> columns) {
  const auto wrap = [](const LargeVector<char>& bytes) {
    return arrow::Buffer::Wrap(bytes.empty() ? "" : bytes.begin(), bytes.size());
  };
  arrow::FieldVector fields;
  arrow::ArrayDataVector arrays;
  for (const RowColumn& column : columns) {
    arrow::BufferVector buffers{wrap(column.validity), wrap(column.values)};
    if (column.type == RowColumn::Type::text) buffers.push_back(wrap(column.text));
    fields.push_back(arrow::field(column.name, arrow_type_of(column)));
    arrays.push_back(arrow::ArrayData::Make(fields.back()->type(), column.length, buffers));
  }
  return arrow::RecordBatch::Make(arrow::schema(fields), columns[0].length, arrays);
}

class ArrowEncoder final : public ParquetEncoder {
 public:
  std::string encode(std::span<RowColumn> columns) override {
    const auto batch = batch_of(columns);
    if (!writer_) {
      const auto properties =
          parquet::WriterProperties::Builder().compression(parquet::Compression::SNAPPY)->build();
      writer_ = checked<EncodingFault>(parquet::arrow::FileWriter::Open(
          *batch->schema(), arrow::default_memory_pool(), bytes_, properties));
    }
    if (batch->num_rows() > 0) {
      check<EncodingFault>(batch->ValidateFull());  // Readers refuse text that is not UTF-8.
      check<EncodingFault>(writer_->NewRowGroup());
      for (const auto& column : batch->columns())
        check<EncodingFault>(writer_->WriteColumnChunk(*column));
    }
    return bytes_->take();
  }

  std::string finish() override {
    check<EncodingFault>(writer_->Close());
    return bytes_->take();
  }

 private:
  std::shared_ptr<HeldBytes> bytes_ = std::make_shared<HeldBytes>();
  std::unique_ptr<parquet::arrow::FileWriter> writer_;
};

std::unique_ptr<ParquetEncoder> make_encoder() { return std::make_unique<ArrowEncoder>(); }

}  // namespace
}  // namespace wmark

extern "C" {
[[gnu::visibility("default")]] wmark::ParquetEncoderMaker wmark_parquet_encoder_maker =
    wmark::make_encoder;
}

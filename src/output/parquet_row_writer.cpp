#include "output/parquet_row_writer.hpp"

#include "arrow_loader/arrow_loader.hpp"

namespace wmark {
namespace {

ParquetEncoderMaker host_encoder_maker = nullptr;

std::unique_ptr<ParquetEncoder> make_parquet_encoder() {
  if (host_encoder_maker != nullptr) return host_encoder_maker();
  const void* const maker = find_in_arrow_module("wmark_parquet_encoder_maker", "writing Parquet");
  return (*static_cast<const ParquetEncoderMaker*>(maker))();
}

class ParquetRowWriter final : public RowWriter {
 public:
  ParquetRowWriter(Output& out, const JobShape& shape, const RowWriterOptions& options)
      : out_(out), gatherer_(columns_.make_writer(shape, options)) {}

  void write(const Row& row) override {
    constexpr size_t kBytesPerRowGroup = 24 << 20;
    gatherer_->write(row);
    held_bytes_ += row.group.size() + columns_.count() * sizeof(Decimal);
    if (held_bytes_ >= kBytesPerRowGroup) write_row_group();
  }

  void finish() override {
    write_row_group();
    send([&] { return encoder_->finish(); });
  }

 private:
  void write_row_group() {
    std::vector<RowColumn> group = columns_.take();
    held_bytes_ = 0;
    send([&] { return encoder_->encode(group); });
  }

  template <typename Encode>
  void send(const Encode& encode) {
    try {
      out_.write(encode());
    } catch (const EncodingFault& fault) {
      throw Error(ErrorKind::failure, std::string("the rows cannot be written as Parquet: ") +
                                          fault.what() + "; write them as CSV");
    }
  }

  Output& out_;
  std::unique_ptr<ParquetEncoder> encoder_ = make_parquet_encoder();
  RowColumns columns_;
  std::unique_ptr<RowWriter> gatherer_;
  size_t held_bytes_ = 0;  // An estimate, from above.
};

}  // namespace

std::unique_ptr<RowWriter> make_parquet_row_writer(Output& out, const JobShape& shape,
                                                   const RowWriterOptions& options) {
  return std::make_unique<ParquetRowWriter>(out, shape, options);
}

void set_parquet_encoder_maker(ParquetEncoderMaker maker) { host_encoder_maker = maker; }

}  // namespace wmark

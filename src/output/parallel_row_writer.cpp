#include "output/parallel_row_writer.hpp"

#include <deque>
#include <string>
#include <utility>

#include "core/ordered_pipeline.hpp"

namespace wmark {
namespace {

class ParallelRowWriter final : public RowWriter {
 public:
  ParallelRowWriter(Output& out, const JobShape& shape, RowWriterOptions options, size_t threads)
      : out_(out), pool_(threads), depth_(2 * threads + 2) {
    make_row_writer(out, shape, options)->flush();  // The headings.
    options.continues = true;
    while (formatters_.size() < threads) formatters_.emplace_back(shape, options);
  }

  void write(const Row& row) override {
    filling_.add(row);
    submit_if_full();
  }

  void write_all(const RowBuffer& rows) override {
    filling_.append(rows);
    submit_if_full();
  }

  void flush() override {
    if (filling_.size() > 0) submit();
    while (unwritten_ > 0) write_next();
  }

 private:
  struct Chunk {
    RowBuffer rows;
    std::string text;
  };

  // One thread's writer, whose output is the text of the chunk that it works on.
  struct Formatter {
    Formatter(const JobShape& shape, const RowWriterOptions& options)
        : writer(make_row_writer(out, shape, options)) {}

    std::string* text = nullptr;
    Output out{[this](std::string_view bytes) { text->append(bytes); }};
    std::unique_ptr<RowWriter> writer;
  };

  void submit_if_full() {
    constexpr size_t kBytesPerChunk = 64 << 10;
    if (filling_.bytes() >= kBytesPerChunk) submit();
  }

  void submit() {
    submitted_.push_back(std::exchange(filling_, {}));
    filling_.reserve_like(submitted_.back());
    ++unwritten_;
    while (unwritten_ > depth_ || (unwritten_ > 0 && pipeline_.is_next_done())) write_next();
  }

  void write_next() {
    pipeline_.advance();
    --unwritten_;
    out_.write(pipeline_.current()->text);
  }

  ReadResult take_submitted(Chunk& chunk) {
    if (submitted_.empty()) return ReadResult::nothing_yet;
    chunk.rows = std::move(submitted_.front());
    submitted_.pop_front();
    return ReadResult::item;
  }

  void format(Chunk& chunk, size_t thread) {
    Formatter& formatter = formatters_[thread];
    formatter.text = &chunk.text;
    chunk.text.clear();
    formatter.writer->write_all(chunk.rows);
    formatter.out.flush();
  }

  Output& out_;
  RowBuffer filling_;
  std::deque<RowBuffer> submitted_;  // Those that the pipeline has yet to take.
  size_t unwritten_ = 0;             // Chunks.
  std::deque<Formatter> formatters_;
  WorkerPool pool_;
  size_t depth_;
  OrderedPipeline<Chunk> pipeline_{pool_,
                                   {.reading = ReadingThread::consumer, .depth = depth_},
                                   [this](Chunk& chunk) { return take_submitted(chunk); },
                                   [this](Chunk& chunk, size_t thread) { format(chunk, thread); }};
};

}  // namespace

std::unique_ptr<RowWriter> make_parallel_row_writer(Output& out, const JobShape& shape,
                                                    const RowWriterOptions& options,
                                                    size_t threads) {
  const bool is_lines = !out.own_row_writer && !options.style.is_parquet &&
                        options.style.format != OutputFormat::table;
  if (!is_lines || threads <= 1) return make_row_writer(out, shape, options);
  return std::make_unique<ParallelRowWriter>(out, shape, options, threads);
}

}  // namespace wmark

#include "input/text_pipeline.hpp"

#include <utility>

namespace wmark {

TextPipeline::TextPipeline(Source source, const ReadOptions& options, Decoding& decoding)
    : source_(std::move(source)),
      options_(options),
      decoding_(decoding),
      decoders_(*decoding.pool),
      pipeline_(*decoding.pool,
                {.reading = source_.news != nullptr ? ReadingThread::own : ReadingThread::any,
                 .depth = decoding.pool->threads() * 2 + 8,
                 .cancel = source_.cancel,
                 .news = source_.news},
                std::bind_front(&TextPipeline::read, this),
                std::bind_front(&TextPipeline::decode, this)) {}

PipelineState TextPipeline::advance() {
  if (DecodedBlock* used = pipeline_.current()) used->block.window.reset();
  if (has_delivered_ && options_.block_bytes < decoding_.block_bytes) look_ahead();
  const PipelineState state = pipeline_.advance();
  if (state == PipelineState::ready && !std::exchange(has_delivered_, true) &&
      blocks_->is_archive())
    pipeline_.keep_reading_on_one_thread();
  return state;
}

void TextPipeline::look_ahead() {
  if (!blocks_ || !pipeline_.would_look_ahead()) return;
  // Of many files in step, often only a few overlap in time. Those can afford whole blocks.
  if (decoding_.pool->pipelines() < kMostFilesWithWholeBlocks)
    blocks_->set_block_bytes(decoding_.block_bytes);
  pipeline_.look_ahead();
}

ReadResult TextPipeline::read(DecodedBlock& decoded) {
  if (!blocks_) blocks_ = source_.open();
  return blocks_->read(decoded.block) ? ReadResult::item : ReadResult::end;
}

void TextPipeline::decode(DecodedBlock& decoded, size_t thread) {
  const Format& format = blocks_->format();
  // A pipe's own thread has the same number as the consumer, which may be decoding another file.
  Decoder& decoder = format.is_json_lines && source_.news == nullptr
                         ? decoding_.json_decoders.of(thread, format, decoding_.options)
                         : decoders_.of(thread, format, options_);
  Batch& batch = decoded.batch;
  batch.source = source_.name;
  batch.header = format.header;
  batch.text = decoded.block.text;
  decoded.lines = decoder.decode(batch);
  decoded.block.check_intact();
  decoded.may_be_unfinished = decoded.block.is_unfinished(format, batch);
  decoded.note_fields(decoder);
  decoded.note_order();
}

}  // namespace wmark

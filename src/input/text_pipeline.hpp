#pragma once

#include <functional>
#include <memory>
#include <string>

#include "core/ordered_pipeline.hpp"
#include "input/decoded_block.hpp"
#include "input/decoding.hpp"

namespace wmark {

// Reads a file or a pipe of text in blocks, decodes them on all threads, and gives them out in
// order.
class TextPipeline {
 public:
  struct Source {
    std::string name;
    std::function<std::unique_ptr<BlockReader>()> open;  // Called by the first read.
    // Only a pipe has these. See PipelineSetup.
    std::function<void()> cancel;
    Doorbell* news = nullptr;
  };

  TextPipeline(Source source, const ReadOptions& options, Decoding& decoding);

  // Gives up the current block and moves to the next. It does not wait for a pipe.
  PipelineState advance();
  [[nodiscard]] DecodedBlock& current() const { return *pipeline_.current(); }
  // For a file whose turn in a merge is near: starts on its next blocks.
  void look_ahead();
  // Null if the source could not be opened. Only once `advance` has given a block or thrown.
  [[nodiscard]] const Format* format() const { return blocks_ ? &blocks_->format() : nullptr; }

 private:
  ReadResult read(DecodedBlock& decoded);
  void decode(DecodedBlock& decoded, size_t thread);

  Source source_;
  const ReadOptions& options_;
  Decoding& decoding_;
  std::unique_ptr<BlockReader> blocks_;
  PerThread<Decoder> decoders_;
  bool has_delivered_ = false;
  OrderedPipeline<DecodedBlock> pipeline_;
};

}  // namespace wmark

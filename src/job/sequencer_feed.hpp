#pragma once

#include <string>

#include "engine/sequencer.hpp"
#include "input/cursor.hpp"

namespace wmark {

// Forwards an input's file, partition and idleness notifications to a sequencer. Subclasses handle
// events and bad records.
class SequencerFeed : public InputListener {
 protected:
  // Unless `ends_partitions`, a file that ends may grow later, and so goes on holding the
  // watermark.
  explicit SequencerFeed(bool ends_partitions) : ends_partitions_(ends_partitions) {}

  [[nodiscard]] virtual Sequencer& sequencer() = 0;

  void on_file_end() override {
    sequencer().steer([](WatermarkTracker& tracker) { tracker.end_file(); });
  }
  void on_partition_known(const std::string& name) override {
    sequencer().steer([&](WatermarkTracker& tracker) { tracker.expect(name); });
  }
  void on_partition_finished(const std::string& name) override {
    if (ends_partitions_) on_partition_gone(name);
  }
  void on_partition_gone(const std::string& name) override {
    sequencer().steer([&](WatermarkTracker& tracker) { tracker.finish(name); });
  }
  void on_partition_busy(const std::string& name) override {
    if (!sequencer().spec().replays)
      sequencer().steer([&](WatermarkTracker& tracker) { tracker.keep_awake(name); });
  }
  void on_silence(Duration length) override { sequencer().pass_silence(length); }

 private:
  bool ends_partitions_;
};

}  // namespace wmark

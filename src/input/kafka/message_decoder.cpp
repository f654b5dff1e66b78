#include "input/kafka/message_decoder.hpp"

#include <algorithm>

#include "core/checksum.hpp"
#include "input/formats/json_unnest.hpp"
#include "input/formats/utf8.hpp"
#include "input/kafka/options.hpp"

namespace wmark {
namespace {

constexpr std::string_view kOffsetField = "@offset";
constexpr std::string_view kKeyField = "@key";
constexpr std::string_view kMessageTimestampField = "@message_timestamp";
// Logstash and Beats put a field of this name in each value, and then it is the one that is meant.
constexpr std::string_view kTimestampField = "@timestamp";

class EnvelopeSplitter : public Splitter {
 public:
  EnvelopeSplitter(const ReadOptions& options, const MessageBlock* const& block)
      : fields_(options.projection.fields()),
        unit_(options.times.unit),
        is_read_as_epoch_(TimeParser(options.times).reads_epochs()),
        block_(block),
        values_(make_event_splitter(options, ObjectsOnLine::one)) {}

  uint32_t split(Batch& batch, LexemeTable& lexemes) override {
    const uint32_t lines = values_->split(batch, lexemes);
    const auto fill = [&](std::string_view name, const auto& lexeme_of) {
      const size_t field = index_of(fields_, name);
      for (size_t row = 0; field < fields_.size() && row < batch.records.size(); ++row) {
        Lexeme& lexeme = lexemes.column(field)[row];
        if (lexeme.kind == Lexeme::Kind::absent || name != kTimestampField)
          lexeme = lexeme_of(block_->envelopes[batch.records[row].line]);
      }
    };
    const auto number = [&](const std::string& digits) {
      return Lexeme(Lexeme::Kind::text, batch.arena.keep(digits));
    };
    const Lexeme partition = number(std::to_string(block_->partition));
    const Lexeme null(Lexeme::Kind::null, batch.arena.keep("null"));
    fill(kPartitionField, [&](const auto& /*message*/) { return partition; });
    fill(kOffsetField, [&](const auto& message) { return number(std::to_string(message.offset)); });
    for (const std::string_view name : {kTimestampField, kMessageTimestampField}) {
      fill(name, [&](const auto& message) {
        return message.timestamp == kNoTime ? null : number(spelled(message.timestamp));
      });
    }
    fill(kKeyField, [&](const auto& message) {
      if (!message.key) return null;
      const auto kind = is_utf8(*message.key) ? Lexeme::Kind::unescaped : Lexeme::Kind::unreadable;
      return Lexeme(kind, *message.key);
    });
    return lines;
  }

  std::vector<std::string> field_names(std::string_view record) override {
    return values_->field_names(record);
  }
  std::string advice_on_missing_time(std::string_view record) override {
    return values_->advice_on_missing_time(record);
  }

 private:
  // In the unit in which it will be read back.
  [[nodiscard]] std::string spelled(Time time) const {
    if (!is_read_as_epoch_) return Zone().rfc3339(time);
    if (unit_ == TimeUnit::milliseconds) return std::to_string(time / kMillisecond);
    if (unit_ == TimeUnit::microseconds) return std::to_string(time);
    if (unit_ == TimeUnit::nanoseconds) return std::to_string(time) + "000";
    return in_seconds(time).to_string();
  }

  std::vector<Field> fields_;
  TimeUnit unit_;
  bool is_read_as_epoch_;
  const MessageBlock* const& block_;
  std::unique_ptr<Splitter> values_;
};

class MessageFormat : public Format {
 public:
  MessageFormat(const ReadOptions& options, const MessageBlock* const& block)
      : options_(options), block_(block) {}

  size_t find_last_record_end(std::string_view text, size_t /*from*/) override {
    return text.size();
  }
  [[nodiscard]] std::unique_ptr<Splitter> make_splitter() const override {
    return std::make_unique<EnvelopeSplitter>(options_, block_);
  }

 private:
  const ReadOptions& options_;
  const MessageBlock* const& block_;
};

// The message's timestamp stands in for an ingest time, so no value has to have one.
ReadOptions for_messages(ReadOptions options) {
  Projection& projection = options.projection;
  const bool is_timestamp = projection.ingest_time.name == kMessageTimestampField;
  projection.ingest = std::min(projection.ingest, is_timestamp ? Need::advisory : Need::optional);
  // Nor is it written by the user's pattern.
  const std::string& time = projection.event_time.name;
  options.times.insists_on_pattern = time != kTimestampField && time != kMessageTimestampField;
  return options;
}

}  // namespace

void MessageBlock::clear() {
  text.clear();
  envelopes.clear();
  keys.clear();
  passed_over.clear();
}

size_t MessageBlock::index_of(const Record& record) const {
  const auto after = std::ranges::upper_bound(envelopes, record.begin, {}, &Envelope::begin);
  return static_cast<size_t>(after - envelopes.begin()) - 1;
}

uint64_t MessageBlock::checksum_of(size_t index) const {
  const Envelope& envelope = envelopes[index];
  const std::string_view rest = std::string_view(text).substr(envelope.begin);
  return checksum(rest.substr(0, rest.find('\n')), static_cast<uint64_t>(envelope.timestamp));
}

Time timestamp_of(const rd_kafka_message_t& message) {
  const int64_t milliseconds = rd_kafka_message_timestamp(&message, nullptr);
  const bool has_time = milliseconds >= 0 && milliseconds < kTimeLimit / kMillisecond;
  return has_time ? milliseconds * kMillisecond : kNoTime;
}

struct MessageDecoder::ThreadState {
  explicit ThreadState(const ReadOptions& options)
      : format(std::make_unique<MessageFormat>(options, block)), decoder(*format, options) {}

  const MessageBlock* block = nullptr;  // The one that is being decoded.
  std::unique_ptr<Format> format;
  Decoder decoder;
};

MessageDecoder::MessageDecoder(const ReadOptions& options, const WorkerPool& pool)
    : options_(for_messages(options)),
      wants_keys_(index_of(options.projection.fields(), kKeyField) <
                  options.projection.fields().size()),
      threads_(pool) {}

MessageDecoder::~MessageDecoder() = default;

void MessageDecoder::add(const rd_kafka_message_t& message, MessageBlock& block) const {
  if (message.len == 0) return;  // A tombstone.
  auto& envelope = block.envelopes.emplace_back();
  envelope = {message.offset, timestamp_of(message), block.text.size()};
  if (wants_keys_ && message.key != nullptr) {
    envelope.key = block.keys.keep({static_cast<const char*>(message.key), message.key_len});
  }
  std::string& text = block.text;
  text.append(static_cast<const char*>(message.payload), message.len);
  for (size_t at = envelope.begin; (at = text.find('\n', at)) != std::string::npos;) text[at] = ' ';
  text += '\n';
}

void MessageDecoder::decode(MessageBlock& block, size_t thread) {
  if (block.envelopes.empty()) return;
  Batch& batch = block.batch;
  const size_t size = block.text.size();
  block.text.append(kTextPadding, '\0');
  batch.text = {block.text.data(), size};
  ThreadState& own = threads_.of(thread, options_);
  own.block = &block;
  own.decoder.decode(batch);

  batch.first_line = block.envelopes[0].offset;
  const auto number_by_offset = [&](Record& record) {
    record.line = static_cast<uint32_t>(block.envelopes[record.line].offset - batch.first_line);
  };
  block.arrival.resize(batch.size());
  for (size_t row = 0; row < batch.size(); ++row) {
    block.arrival[row] = block.envelopes[batch.records[row].line].timestamp;
    if (batch.ingest_time[row] == kNoTime) batch.ingest_time[row] = block.arrival[row];
    number_by_offset(batch.records[row]);
  }
  for (BadRecord& bad : batch.bad) number_by_offset(bad.record);

  block.fields_present = own.decoder.fields_present();
  block.field_names.clear();
  if (batch.size() > 0 && block.wants_names)
    block.field_names = own.decoder.field_names(batch.text_of(batch.records[0]));
}

}  // namespace wmark

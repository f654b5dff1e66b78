#include <algorithm>
#include <map>

#include "spread/piece_job.hpp"

namespace wmark {
namespace {

constexpr size_t kParcelBytes = size_t{4} << 20;

// The number of key columns to send: the group, and one per distinct aggregate. The partition key
// is no longer needed.
size_t keys_of_job(const JobShape& shape) {
  return 1 + static_cast<size_t>(
                 std::ranges::count(shape.aggregates, Aggregate::Kind::distinct, &Aggregate::kind));
}

// Merges all corrections of a window and group into one. Their timing depends on the seals of all
// buckets, so merging makes the rows independent of how the work was divided.
class BucketRows : public RowListener {
 public:
  explicit BucketRows(RowWriter& out) : out_(out) {}

  void on_row(const Row& published) override {
    Row row = published;
    row.watermark = kNoTime;
    if (row.kind != RowKind::correction) {
      out_.write(row);
      return;
    }
    Gathered& gathered = corrections_[{row.window.end, std::string(row.group)}];
    gathered.row = row;
    gathered.values.assign(row.values.begin(), row.values.end());
    gathered.delta.resize(row.delta.size(), Decimal::null());
    for (size_t value = 0; value < row.delta.size(); ++value) {
      Decimal& sum = gathered.delta[value];
      if (!row.delta[value].is_null()) sum = sum.or_zero() + row.delta[value];
    }
  }

  void finish() {
    for (auto& [place, gathered] : corrections_) {
      Row& row = gathered.row;
      row.group = place.second;
      row.revision = 1;
      row.values = gathered.values;
      row.delta = gathered.delta;
      out_.write(row);
    }
    out_.flush();
  }

 private:
  struct Gathered {
    Row row;
    std::vector<Decimal> values;
    std::vector<Decimal> delta;
  };

  RowWriter& out_;
  std::map<std::pair<Time, std::string>, Gathered> corrections_;
};

}  // namespace

std::vector<Parcel> scatter_piece(const StreamJob& job, const std::string& start, size_t buckets,
                                  const Environment& environment) {
  const JobShape& shape = job.engine.shape;
  const Windowing windowing(shape.windows);
  const size_t keys = keys_of_job(shape);
  std::vector<Parcel> parcels;
  std::vector<std::string> filling(buckets);
  const auto send = [&](size_t bucket) {
    parcels.push_back({static_cast<int64_t>(bucket), std::exchange(filling[bucket], {})});
  };
  const auto scatter = [&](const Events& events, std::span<const Watermark> watermarks) {
    const Batch& batch = *events.batch;
    for (size_t row = events.begin; row < events.end; ++row) {
      const Time time = batch.event_time[row];
      // Only hopping windows reach from one period into the next.
      const Time period = windowing.is_hopping() ? 0 : windowing.period_of(time).start;
      const uint64_t mixed =
          (Key::Hash{}(batch.keys[0][row]) + static_cast<uint64_t>(period)) * 0x9E3779B97F4A7C15;
      const size_t bucket = (mixed >> 32) % buckets;
      SerialWriter out(filling[bucket]);
      out.integer(time);
      out.integer(watermarks[row - events.begin].time);
      for (const auto& column : batch.numbers) out.decimal(column[row]);
      for (size_t key = 0; key < keys; ++key) out.text(batch.keys[key][row].text());
      if (filling[bucket].size() >= kParcelBytes) send(bucket);
    }
  };
  PieceStart(start).read(reading_of(job), scatter, environment);
  for (size_t bucket = 0; bucket < buckets; ++bucket) {
    if (!filling[bucket].empty()) send(bucket);
  }
  return parcels;
}

void print_bucket(StreamJob job, const std::function<std::string()>& next, Output& out) {
  // Each event carries its watermark. With `advances_by_file` and no file ends, event times never
  // advance the watermark themselves.
  job.engine.watermark = {.advances_by_file = true};
  const auto writer = make_row_writer(out, job.engine.shape, {job.style});
  BucketRows rows(*writer);
  Engine engine(job.engine, rows);
  engine.start();

  Batch event{.event_time = {0}, .ingest_time = {kNoTime}};
  event.numbers.assign(job.input.files.read.projection.numbers.size(), {Decimal()});
  event.keys.assign(keys_of_job(job.engine.shape), {Key()});
  for (std::string parcel = next(); !parcel.empty(); parcel = next()) {
    for (SerialReader in(parcel); !in.done();) {
      event.event_time[0] = in.integer();
      engine.sequencer().steer([&](WatermarkTracker& tracker) { tracker.raise_to(in.integer()); });
      for (auto& column : event.numbers) column[0] = in.decimal();
      for (auto& column : event.keys) column[0] = Key(in.text());
      engine.add({&event, 0, 1});
    }
  }
  engine.seal_everything();
  rows.finish();
  out.flush();
}

}  // namespace wmark

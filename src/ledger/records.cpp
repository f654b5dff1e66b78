#include "ledger/records.hpp"

#include "core/checksum.hpp"
#include "core/overflow.hpp"
#include "core/zone.hpp"

namespace wmark {

void PublicationDigest::add(const Row& row) {
  summing([&] { added_ += totals_of(row.added()); },
          [&] {
            return "the total of all groups, which a ledger keeps, in the window that ends at " +
                   Zone().rfc3339(row.window.end);
          });
  SerialWriter out(bytes_);
  out.text(row.group);
  out.integer(row.revision);
  for (const Decimal value : row.values) out.decimal(value);
  for (const Decimal value : row.delta) out.decimal(value);
  if (bytes_.size() < 4096) return;
  checksum_ = checksum(bytes_, checksum_);
  bytes_.clear();
}

void PublicationDigest::complete(Publication& publication) const {
  std::string bytes = bytes_;
  for (const int64_t part :
       {publication.first_sequence, publication.last_sequence, publication.window.start,
        publication.window.end, static_cast<int64_t>(publication.kind),
        static_cast<int64_t>(publication.cause), publication.backfill, publication.watermark}) {
    SerialWriter(bytes).integer(part);
  }
  publication.added = added_;
  publication.checksum = checksum(bytes, checksum_);
}

// Numbers are delta-encoded against the previous event, to keep them short.
void EvidencePack::add(const LateEvent& event) {
  SerialWriter out(bytes_);
  const bool has_ingest = event.ingest_time != kNoTime;
  const bool has_new_source = bytes_.empty() || source_ != event.source;
  out.integer((event.is_dropped ? 1 : 0) | (has_ingest ? 2 : 0) | (has_new_source ? 4 : 0));
  out.integer(event.next_sequence - last_.next_sequence);
  out.text(event.id);
  out.text(event.group);
  out.integer(event.event_time - last_.event_time);
  if (has_ingest) out.integer(event.ingest_time - event.event_time);
  out.integer(event.watermark - last_.watermark);
  out.decimal(event.amount);
  if (has_new_source) out.text(source_ = event.source);
  out.integer(event.line - last_.line);
  last_ = event;
}

void EvidencePack::read(SerialReader& in, LateEvent& event) {
  const int64_t flags = in.integer();
  event.is_dropped = (flags & 1) != 0;
  event.next_sequence += in.integer();
  event.id = in.text();
  event.group = in.text();
  event.event_time += in.integer();
  event.ingest_time = (flags & 2) != 0 ? event.event_time + in.integer() : kNoTime;
  event.watermark += in.integer();
  event.amount = in.decimal();
  if ((flags & 4) != 0) event.source = in.text();
  event.line += in.integer();
}

std::string Checkpoint::save() const {
  std::string bytes;
  SerialWriter out(bytes);
  out.text(engine_header);
  for (const int64_t part :
       {last_sequence, last_published_at, committed_at, int64_t{replays}, int64_t{is_live},
        int64_t{has_stopped}, static_cast<int64_t>(digest)}) {
    out.integer(part);
  }
  for (const auto* texts : {&fields_seen, &join_sources, &problems}) {
    out.integer(std::ssize(*texts));
    for (const std::string& text : *texts) out.text(text);
  }
  out.text(absences);
  return bytes;
}

Checkpoint Checkpoint::restored(std::string_view bytes) {
  SerialReader in(bytes);
  Checkpoint checkpoint{std::string(in.text()), in.integer(),      in.integer(),     in.integer(),
                        in.integer() != 0,      in.integer() != 0, in.integer() != 0};
  checkpoint.digest = static_cast<uint64_t>(in.integer());
  for (auto* texts : {&checkpoint.fields_seen, &checkpoint.join_sources, &checkpoint.problems}) {
    for (int64_t left = in.integer(); left > 0; --left) texts->emplace_back(in.text());
  }
  checkpoint.absences = in.text();
  return checkpoint;
}

}  // namespace wmark

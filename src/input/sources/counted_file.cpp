#include "input/sources/counted_file.hpp"

#include <algorithm>

#include "input/position_encoding.hpp"

namespace wmark {
namespace {

void save_stamp(const FileStamp& stamp, SerialWriter& out) {
  for (const int64_t part : {stamp.inode, stamp.size, stamp.changed_ns, int64_t{stamp.is_regular},
                             stamp.device, stamp.born_ns, stamp.modified_ns}) {
    out.integer(part);
  }
}

FileStamp restore_stamp(SerialReader& in) {
  return {in.integer(), in.integer(), in.integer(), in.integer() != 0,
          in.integer(), in.integer(), in.integer()};
}

// Format 1 had the fingerprint as the key's number. It kept no checksum for a table, and counted a
// table's offset in rows.
void restore_format_1(uint64_t checksum, CountedFile& file) {
  file.is_from_format_1 = true;
  file.path = file.first_path;
  file.fingerprint = file.id;
  file.is_table = checksum == 0;
  if (file.is_table) file.offset *= kBytesPerTableRow;
  file.content = ContentDigest({file.offset, checksum});
}

}  // namespace

void CountedFile::remember_end(Extent end) {
  constexpr size_t kMostEnds = 32;
  if (end.size == 0 || std::ranges::count(earlier_ends, end) > 0) return;
  if (earlier_ends.size() == kMostEnds) earlier_ends.erase(earlier_ends.begin());
  earlier_ends.push_back(end);
}

SourcePosition CountedFile::saved(const std::string& prefix) const {
  PositionBody body{{offset, line, 0}};
  SerialWriter out(body.detail);
  out.text(path);
  out.text(label);
  save_stamp(stamp, out);
  for (const int64_t part :
       {int64_t{is_read_whole}, int64_t{was_renamed}, int64_t{is_replaced}, int64_t{is_table},
        int64_t{is_from_format_1}, static_cast<int64_t>(fingerprint), seen_size, records,
        records_passed_over, oldest, newest, std::ssize(earlier_ends)}) {
    out.integer(part);
  }
  for (const Extent end : earlier_ends) {
    out.integer(end.size);
    out.integer(static_cast<int64_t>(end.checksum));
  }
  out.integer(std::ssize(first_times));
  for (const Time time : first_times) out.integer(time);
  content.save(out);
  (content.few_lines() < ContentDigest::kEdgeLines ? seen_content : ContentDigest()).save(out);
  backfilled.save(out);
  times.save(out);
  return encode_position({prefix + first_path, id}, body);
}

CountedFile CountedFile::restored(const SourcePosition& position, size_t prefix_size) {
  const PositionBody body = body_of(position);
  const auto [offset, line, checksum] = body.numbers;
  CountedFile file{.id = position.key.number,
                   .first_path = position.key.name.substr(prefix_size),
                   .offset = offset,
                   .line = line};
  SerialReader in(body.detail);
  if (in.done()) {
    restore_format_1(static_cast<uint64_t>(checksum), file);
    return file;
  }
  file.path = in.text();
  file.label = in.text();
  file.stamp = restore_stamp(in);
  for (bool* flag : {&file.is_read_whole, &file.was_renamed, &file.is_replaced, &file.is_table,
                     &file.is_from_format_1})
    *flag = in.integer() != 0;
  file.fingerprint = static_cast<uint64_t>(in.integer());
  for (int64_t* part :
       {&file.seen_size, &file.records, &file.records_passed_over, &file.oldest, &file.newest}) {
    *part = in.integer();
  }
  for (int64_t left = in.integer(); left > 0; --left)
    file.earlier_ends.push_back({in.integer(), static_cast<uint64_t>(in.integer())});
  for (int64_t left = in.integer(); left > 0; --left) file.first_times.push_back(in.integer());
  file.content.restore(in);
  file.seen_content.restore(in);
  file.backfilled.restore(in);
  file.times.restore(in);
  return file;
}

bool CountedFile::is_in_format_1(const SourcePosition& position) {
  return body_of(position).detail.empty();
}

SourcePosition FileNote::saved(const std::string& name) const {
  std::string bytes;
  SerialWriter out(bytes);
  out.integer(static_cast<int64_t>(kind));
  out.text(reason);
  save_stamp(stamp, out);
  return encode_position({name}, PositionBody::of_detail(std::move(bytes)));
}

FileNote FileNote::restored(const SourcePosition& position) {
  const PositionBody body = body_of(position);
  SerialReader in(body.detail);
  return {static_cast<Kind>(in.integer()), std::string(in.text()), restore_stamp(in)};
}

}  // namespace wmark

#include "input/sources/event_hashes.hpp"

#include <algorithm>
#include <cstring>

#include "core/checksum.hpp"
#include "input/sources/counted_file.hpp"
#include "input/tables/arrow_text.hpp"
#include "input/tables/table_decoder.hpp"

namespace wmark {
namespace {

// Ledgers keep its results, so it must never change.
uint64_t mix_into(uint64_t hash, uint64_t value) {
  const UInt128 product = UInt128{hash ^ value ^ 0x452821E638D01377} * 0x9E3779B97F4A7C15;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

uint64_t mix_into(uint64_t hash, const Key& key) {
  const size_t size = key.text().size();
  for (size_t at = 0; at < size; at += sizeof(uint64_t)) hash = mix_into(hash, key.bytes_from(at));
  return mix_into(hash, size);
}

}  // namespace

std::vector<uint64_t> hash_events(const Batch& batch, const FileOptions& options) {
  const Projection& projection = options.read.projection;
  std::vector<uint64_t> hashes(batch.size());
  for (size_t row = 0; row < batch.size(); ++row)
    hashes[row] = mix_into(0, static_cast<uint64_t>(batch.event_time[row]));
  for (size_t column = 0; column < batch.numbers.size(); ++column) {
    if (projection.numbers[column].kind != NumberColumn::Kind::amount) continue;
    for (size_t row = 0; row < batch.size(); ++row) {
      const Int128 units = batch.numbers[column][row].units();
      hashes[row] = mix_into(hashes[row], static_cast<uint64_t>(units ^ units >> 64));
    }
  }
  for (size_t column = 0; column < std::min(batch.keys.size(), options.identity_keys); ++column) {
    if (index_of(projection.keys[column], kFileField) < projection.keys[column].size()) continue;
    for (size_t row = 0; row < batch.size(); ++row)
      hashes[row] = mix_into(hashes[row], batch.keys[column][row]);
  }
  return hashes;
}

void write_table_lines(const DecodedBlock& block, const std::vector<uint64_t>& hashes,
                       std::string& lines) {
  const Batch& batch = block.batch;
  // Bad rows keep this filling. No byte of a hash is white space.
  lines.assign(size_t{block.lines} * kBytesPerTableRow, '?');
  for (size_t end = kBytesPerTableRow; end <= lines.size(); end += kBytesPerTableRow)
    lines[end - 1] = '\n';
  for (size_t row = 0; row < batch.size(); ++row) {
    const uint64_t bytes = hashes[row] | 0x8080808080808080;
    std::memcpy(&lines[size_t{batch.records[row].line} * kBytesPerTableRow], &bytes, sizeof bytes);
  }
}

uint64_t first_row_fingerprint(TableSource& table, const ReadOptions& options) {
  if (std::string_view(table.schema().format) != "+s") return 0;  // Its reader refuses it.
  for (const TableChunk& chunk : table.read_all()) {
    const BoundChunk bound(chunk, "", options);
    if (bound.table.size() == 0) continue;
    std::string row;
    for (int64_t column = 0; column < chunk.schema->n_children; ++column)
      append_json_member(row, bound.table, static_cast<size_t>(column), 0);
    return checksum(row);
  }
  return 0;
}

}  // namespace wmark

#include "input/tables/int96_times.hpp"

#include <algorithm>
#include <charconv>
#include <set>
#include <span>

#include "core/time.hpp"

namespace wmark {
namespace {

std::string path_of_child(const std::string& path, const ArrowSchema& child) {
  return path + '\0' + (child.name != nullptr ? child.name : "");
}

void list_leaves(const ArrowSchema& field, const std::string& path, std::vector<std::string>& out) {
  if (field.n_children == 0) out.push_back(path);
  for (const ArrowSchema* child : std::span(field.children, static_cast<size_t>(field.n_children)))
    list_leaves(*child, path_of_child(path, *child), out);
}

// Arrow before version 23 wrote a time before 1970 with a negative time of day.
bool writes_negative_times_of_day(std::string_view writer) {
  constexpr std::string_view kVersion = " version ";
  const size_t at = writer.find(kVersion);
  if (!writer.starts_with("parquet-cpp") || at == std::string_view::npos) return false;
  int major = 0;
  std::from_chars(writer.data() + at + kVersion.size(), writer.data() + writer.size(), major);
  return major < 23;
}

// Arrow reads a negative time of day as unsigned, which adds 2^64 nanoseconds, or 584 years. That
// puts the years 1677 to 1969 in 2262 to 2554, where a true time would be a round one.
Time without_added_centuries(Time time) {
  constexpr auto kAdded = static_cast<Duration>((Int128{1} << 64) / 1000);
  const bool was_moved =
      time < 0 ? time % kDay != 0 : time > kAdded / 2 && time <= kAdded && time % kSecond != 0;
  return was_moved && time > -kTimeLimit ? time - kAdded : time;
}

class Int96Source final : public TableSource {
 public:
  Int96Source(std::unique_ptr<TableSource> file, const Int96Columns& columns)
      : file_(std::move(file)), needs_mending_(writes_negative_times_of_day(columns.writer)) {
    std::vector<std::string> leaves;
    list_leaves(file_->schema(), "", leaves);
    for (const size_t leaf : columns.leaves) paths_.insert(leaves.at(leaf));
  }

  const ArrowSchema& schema() override { return file_->schema(); }
  void select(const std::vector<int>& columns) override { file_->select(columns); }

  Part next() override {
    Part part = file_->next();
    if (!part) return {};
    return [this, part = std::move(part)] {
      std::vector<TableChunk> chunks = part();
      for (const TableChunk& chunk : chunks) correct(*chunk.schema, *chunk.array, "");
      return chunks;
    };
  }

 private:
  // In place: Arrow has just decoded the chunk for us alone, and frees nothing through `format`.
  void correct(ArrowSchema& field, const ArrowArray& array, const std::string& path) const {
    for (int64_t index = 0; index < field.n_children; ++index) {
      ArrowSchema& child = *field.children[index];
      correct(child, *array.children[index], path_of_child(path, child));
    }
    if (!std::string_view(field.format).starts_with("tsu:") || !paths_.contains(path)) return;
    field.format = "tsu:UTC";
    if (!needs_mending_) return;
    Time* const times = static_cast<Time*>(const_cast<void*>(array.buffers[1])) + array.offset;
    std::transform(times, times + array.length, times, without_added_centuries);
  }

  std::unique_ptr<TableSource> file_;
  bool needs_mending_;
  std::set<std::string> paths_;
};

}  // namespace

std::unique_ptr<TableSource> with_int96_in_utc(std::unique_ptr<TableSource> source) {
  const Int96Columns columns = source->int96_columns();
  if (columns.leaves.empty()) return source;
  return std::make_unique<Int96Source>(std::move(source), columns);
}

}  // namespace wmark

#include "output/latest_row_writer.hpp"
#include "core/ordered_pipeline.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace wmark {
namespace {

// Where a section of the held rows sorts: by its window, and then in the order of publication.
struct SectionPlace {
  Time end;
  Time start;
  size_t section;

  [[nodiscard]] bool has_window_of(const SectionPlace& other) const {
    return end == other.end && start == other.start;
  }
  friend auto operator<=>(const SectionPlace&, const SectionPlace&) = default;
};

// Picks from a few whole windows the rows that no later row has replaced or withdrawn.
class LatestSelection {
 public:
  void select_from(const RowBuffer& rows) {
    selected.clear();
    while (!places.empty()) {
      size_t count = 1;
      while (count < places.size() && places[count].has_window_of(places[0])) ++count;
      select_in_window(rows, places.first(count));
      places = places.subspan(count);
    }
  }

  std::span<const SectionPlace> places;
  RowBuffer selected;  // By window and group.

 private:
  struct Candidate {
    Key group;
    RowBuffer::Stored row;
    const Row* like;
  };

  void select_in_window(const RowBuffer& rows, std::span<const SectionPlace> window) {
    candidates_.clear();
    for (const SectionPlace& place : window) {
      rows.for_each_in(place.section, [&, like = &rows.like(place.section)](RowBuffer::Stored row) {
        candidates_.push_back({Key(row.group), row, like});
      });
    }
    // The seals of a fixed window come first and in order, so only its corrections need sorting.
    const auto by_group = [](const Candidate& left, const Candidate& right) {
      return left.group < right.group;
    };
    const auto tail = std::ranges::is_sorted_until(candidates_, by_group);
    changes_.clear();
    for (auto change = tail; change != candidates_.end(); ++change) changes_.push_back(&*change);
    std::ranges::sort(changes_, [](const Candidate* left, const Candidate* right) {
      return left->group == right->group ? left < right : left->group < right->group;
    });

    const Candidate* held = nullptr;  // The last of its group so far.
    const Row* last_like = nullptr;
    const auto offer = [&](const Candidate* next) {
      if (held != nullptr && held->like->kind != RowKind::withdraw &&
          (next == nullptr || next->group != held->group)) {
        if (std::exchange(last_like, held->like) != held->like) selected.begin_section(*held->like);
        selected.add_to_section(held->row);
      }
      held = next;
    };
    auto sorted = candidates_.begin();
    for (const Candidate* change : changes_) {
      while (sorted != tail && !by_group(*change, *sorted)) offer(&*sorted++);
      offer(change);
    }
    while (sorted != tail) offer(&*sorted++);
    offer(nullptr);
  }

  std::vector<Candidate> candidates_;  // One window's rows, in the order of publication.
  std::vector<const Candidate*> changes_;
};

// Calls `take(latest)` with the latest rows of a few windows at a time, in order.
template <typename Take>
void select_latest(const RowBuffer& rows, size_t threads, Take take) {
  LargeVector<SectionPlace> places;
  for (size_t section = 0; section < rows.sections(); ++section) {
    const Window window = rows.like(section).window;
    places.push_back({window.end, window.start, section});
  }
  std::ranges::sort(places, std::less<>());

  std::span<const SectionPlace> rest = places;
  const auto take_windows = [&](LatestSelection& selection) {
    constexpr size_t kRowsPerSelection = 4096;
    size_t count = 0;
    for (size_t size = 0; count < rest.size() &&
                          (size < kRowsPerSelection || rest[count].has_window_of(rest[count - 1]));
         ++count)
      size += rows.size_of(rest[count].section);
    selection.places = std::exchange(rest, rest.subspan(count)).first(count);
    return count > 0 ? ReadResult::item : ReadResult::end;
  };
  WorkerPool pool(threads);
  OrderedPipeline<LatestSelection> selections(
      pool, {.depth = 2 * threads + 2}, take_windows,
      [&](LatestSelection& selection, size_t /*thread*/) { selection.select_from(rows); });
  while (selections.advance() == PipelineState::ready) take(selections.current()->selected);
}

}  // namespace

void LatestRowWriter::write(const Row& row) {
  held_.add(row);
  note_growth(row.kind != RowKind::seal ? 1 : 0);
}

void LatestRowWriter::write_all(const RowBuffer& rows) {
  held_.append(rows);
  note_growth(rows.size() - rows.count(RowKind::seal));
}

// Memory must follow the number of final rows, however often each is corrected.
void LatestRowWriter::note_growth(size_t changes) {
  constexpr size_t kFewestChanges = 4096;
  changes_ += changes;
  if (changes_ > kFewestChanges + held_.size() / 4 * 3) {
    const RowBuffer all = std::exchange(held_, {});
    select_latest(all, threads_, [&](const RowBuffer& latest) { held_.append(latest); });
    changes_ = 0;
  }
  bytes_ = held_.bytes();
}

void LatestRowWriter::finish() {
  select_latest(held_, threads_, [&](const RowBuffer& latest) { out_->write_all(latest); });
  out_->finish();
}

}  // namespace wmark

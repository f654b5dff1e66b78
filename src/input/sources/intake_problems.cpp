// What the intake says of files that it cannot read, and how the user settles them.
#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "input/sources/file_names.hpp"
#include "input/sources/intake.hpp"

namespace wmark {

void Intake::expect_no_more(uint64_t id) {
  if (!counted_.has(id)) return;
  counted_.at(id).seen_size = 0;
  counted_.end_reading(counted_.at(id));
}

bool Intake::note_problem(const std::string& path, const std::string& problem) {
  const bool passes_over = is_passed_over(path);
  const FileNote note{passes_over ? FileNote::Kind::passed_over : FileNote::Kind::held_back,
                      problem};
  if (counted_.set_note(absolute_path(path), note) && options_.follow && !passes_over)
    notify_(problem);
  return !passes_over;
}

std::vector<std::string> Intake::losses() {
  std::vector<std::string> sentences;
  for (const uint64_t id : std::set(counted_.unfinished())) {
    CountedFile& file = counted_.at(id);
    const ListedFile* listed = listing_.find(file.stamp);
    const FileStamp stamp = options_.system->stamp(listed != nullptr ? listed->path : file.path);
    const bool is_there = !file.is_replaced && stamp.size >= file.stamp.size;
    if (is_there || counted_.is_being_read(id)) continue;
    if (is_passed_over(file.label)) {
      file.seen_size = 0;
      counted_.save(file);
      continue;
    }
    sentences.push_back(fmt::format(
        "{0} was cut short or removed before its last {1} had been read; put a copy in its folder, "
        "or pass --pass-over {2}",
        file.label, count_of(file.seen_size - file.offset, "byte"), shell_word(file.label)));
  }
  return sentences;
}

bool Intake::is_passed_over(const std::string& path) const {
  return std::ranges::any_of(options_.pass_over, [&](const std::string& given) {
    return absolute_path(given) == absolute_path(path);
  });
}

std::string Intake::advice_on(const std::string& name, const Ruling& ruling) const {
  if (options_.is_recount)
    return "give only the one that is right, or pass --rotated if their events are different ones";
  const std::string pass_over = "pass --pass-over " + shell_word(name);
  if (!ruling.may_be_new()) {
    return "recount those events with `wm backfill`, or " + pass_over +
           " to leave the numbers as they are, or until their windows have sealed";
  }
  return "if it is a corrected export, give it to `wm backfill`, with any other files of its "
         "times; if it holds only new events, pass "
         "--rotated; if they are counted already, " +
         pass_over;
}

}  // namespace wmark

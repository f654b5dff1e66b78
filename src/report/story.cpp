#include "report/story.hpp"

#include "core/text.hpp"
#include "report/figures.hpp"
#include "report/history_story.hpp"
#include "report/phrasebook.hpp"

namespace wmark {
namespace {

std::string amount_text(Decimal amount) { return with_thousands(amount.to_string()); }

class Storyteller {
 public:
  Storyteller(const Report& report, Language language)
      : report_(report),
        tuning_(report.tuning),
        events_(tuning_.total.events),
        late_(tuning_.chosen.late.events),
        has_amounts_(report.has_amounts()),
        words_(language) {
    words_.set("source", shortened(report.source, 400));
    words_.set("events", words_.events(events_));
    words_.set("windows", words_.windows(std::ssize(tuning_.periods)));
    words_.set("lateness", words_.duration(tuning_.chosen.lateness));
    words_.set("late", words_.events(late_));
    words_.set("late_share", percent_of(late_, events_));
    words_.set("on_time_share", percent_of(events_ - late_, events_));
    words_.set("restated", words_.windows(std::ssize(report.restated)));
    words_.set("dropped", words_.events(report.dropped.events));
    set_duration("needed", tuning_.whole.needed);
    words_.set("target", tuning_.target.percent.to_string() + "%");
  }

  Story tell() && {
    story_.title = words_.say("Watermark report", "워터마크 보고서");
    story_.finding = finding();
    open(0, "What was measured", "무엇을 재었나");
    tell_input();
    tell_lags();
    open(1, "The lateness, and why", "허용 지연을 얼마로 잡았나");
    tell_lateness();
    open(2, "What was done with late events", "늦게 온 자료를 어떻게 했나");
    tell_policy();
    tell_cohorts();
    open(3, "Why yesterday's number changed", "어제 숫자가 바뀐 이유");
    tell_changes();
    return std::move(story_);
  }

 private:
  void open(size_t index, std::string_view english, std::string_view korean) {
    section_ = &story_.sections[index];
    section_->heading = words_.say(english, korean);
  }
  void paragraph(std::string_view english, std::string_view korean) {
    section_->paragraphs.push_back(words_.say(english, korean));
  }
  void add(const std::string& text) {
    if (!text.empty()) section_->paragraphs.push_back(text);
  }
  void sentence(std::string_view english, std::string_view korean) {
    section_->paragraphs.back() += " " + words_.say(english, korean);
  }
  void set_duration(std::string_view name, Duration length) {
    words_.set(name, words_.duration(length));
  }
  void set_time(std::string_view name, Time time) {
    words_.set(name, report_.zone().rfc3339(time));
  }
  void set_cohort(const TunedCohort& cohort) {
    words_.set("cohort", shortened(describe_key(cohort.outcome.key, tuning_.cohort_fields)));
  }

  [[nodiscard]] std::string finding() const {
    if (events_ == 0) return words_.say("There are no events yet.", "아직 이벤트가 없습니다.");
    if (late_ == 0) {
      return words_.say("With a lateness of {lateness}, every event came on time.",
                        "허용 지연 {lateness} 기준으로 모든 이벤트가 제때 도착했습니다.");
    }
    const bool all_dropped = report_.dropped.events == late_;
    const bool all_corrected = report_.dropped.events == 0 && !report_.restated.empty();
    if (!report_.has_curve() || !(all_dropped || all_corrected)) {
      return words_.say(
          "So far {on_time_share} of events came on time and {late} came late; the lateness is now "
          "{lateness}.",
          "지금까지 {on_time_share}가 제때 도착했고 {late}이 늦었으며, 현재 허용 지연은 "
          "{lateness}입니다.");
    }
    if (all_dropped) {
      return words_.say(
          "With a lateness of {lateness}, {on_time_share} of events came on time, and {late} "
          "missed the count.",
          "허용 지연 {lateness} 기준으로 {on_time_share}가 제때 도착했고, {late}이 집계를 "
          "놓쳤습니다.");
    }
    return words_.say(
        "With a lateness of {lateness}, {on_time_share} of events came on time; the remaining "
        "{late} changed {restated} after sealing.",
        "허용 지연 {lateness} 기준으로 {on_time_share}가 제때 도착했고, 늦게 온 {late}이 이미 "
        "마감한 {restated}를 바꿨습니다.");
  }

  void tell_input() {
    const WindowSpec& windows = report_.windows;

    set_duration("size", windows.size);
    set_duration("stride", std::max(windows.slide, windows.step));
    if (report_.history) {
      paragraph("The job behind {source} has read {events} and sealed {windows}.",
                "{source} 원장의 작업은 지금까지 이벤트 {events}을 읽고 {windows}를 마감했습니다.");
    } else {
      paragraph("This report read {events} from {source}, in order of arrival, into {windows}.",
                "{source}에서 이벤트 {events}을 도착한 순서대로 읽어 {windows}로 나누었습니다.");
    }
    if (windows.step > 0) {
      sentence("Windows grow by {stride} at a time, up to {size}.",
               "윈도는 {stride}씩 늘어나 {size}까지 누적됩니다.");
    } else if (windows.slide > 0) {
      sentence("A window of {size} starts every {stride}.",
               "{size} 길이의 윈도가 {stride}마다 시작됩니다.");
    } else {
      sentence("Each window covers {size} of event time.",
               "윈도 하나는 발생 시각 기준으로 {size}입니다.");
    }
    if (!tuning_.periods.empty()) {
      set_time("from", tuning_.periods.front().span.start);
      set_time("to", tuning_.periods.back().span.end);
      sentence("They run from {from} to {to}.", "기간은 {from}부터 {to}까지입니다.");
    }
    if (has_amounts_ && !report_.history) {
      words_.set("amount", amount_text(tuning_.total.amount));
      sentence("The amounts add up to {amount}.", "값의 합계는 {amount}입니다.");
    }
    if (report_.bad > 0) {
      words_.set("bad", with_thousands(report_.bad));
      sentence("Bad records, which were skipped, number {bad}.",
               "읽을 수 없는 레코드 {bad}건은 건너뛰었습니다.");
    }
    if (report_.future > 0) {
      words_.set("future", words_.events(report_.future));
      sentence("{future} from the future counted, but did not move the watermark.",
               "발생 시각이 미래인 {future}은 집계에는 넣되 워터마크를 움직이지 않게 했습니다.");
    }
  }

  void tell_lags() {
    const LagDistribution& lags = tuning_.whole.lags;
    if (lags.events() == 0) {
      if (events_ == 0 || report_.history) return;
      paragraph(
          "No event has an ingest time, so their lags are unknown; --ingest-time names that field. "
          "The late counts depend only on the order of arrival, and still hold.",
          "도착 시각이 적힌 이벤트가 없어 지연은 재지 못했습니다. 해당 필드는 --ingest-time "
          "옵션으로 지정합니다. 늦게 온 건수는 도착 순서만으로 정해지므로 그대로 유효합니다.");
      return;
    }
    set_duration("p50", lags.percentile(50));
    set_duration("p95", lags.percentile(95));
    set_duration("max", lags.max());
    paragraph("An event's lag is the time that it took to arrive.",
              "지연은 이벤트가 발생해서 도착하기까지 걸린 시간입니다.");
    if (report_.history) {
      sentence("A ledger keeps the lags of late events only, so these figures are theirs.",
               "원장에는 늦게 온 이벤트의 지연만 남으므로, 다음 수치는 그 이벤트들의 것입니다.");
    }
    sentence("Half arrived within {p50} and 95% within {p95}; the slowest took {max}.",
             "절반은 {p50} 안에, 95%는 {p95} 안에 도착했고, 가장 느린 것은 {max} 만에 왔습니다.");
    if (report_.out_of_order == 0) return;
    words_.set("disordered", words_.events(report_.out_of_order));
    words_.set("share", percent_of(report_.out_of_order, events_));
    sentence("In all, {disordered} ({share}) came after a newer one.",
             "나중에 발생한 이벤트보다 뒤에 도착한 것은 {disordered}({share})입니다.");
  }

  void tell_lateness() {
    words_.set("flag", format_duration(tuning_.chosen.lateness));
    paragraph(
        "A window seals, and its number is published, once the stream has moved past its end by "
        "the lateness. Here that is {lateness} (--lateness {flag}).",
        "윈도가 끝난 뒤 스트림이 허용 지연만큼 더 진행되면 윈도를 마감하고 숫자를 발표합니다. 허용 "
        "지연은 {lateness}입니다(--lateness {flag}).");
    if (report_.history) {
      add(tell_settings(report_, words_));
      add(tell_longer_waits(report_, words_));
      if (report_.has_curve() && !tuning_.target.is_met(late_, events_)) warn_of_missed_target();
    } else if (events_ > 0) {
      tell_choice();
    }
  }

  void warn_of_missed_target() {
    story_.caveat = words_.say("That misses the target of {target}, which takes {needed}.",
                               "목표인 {target}를 채우려면 {needed} 동안 기다려야 합니다.");
  }

  void tell_choice() {
    if (tuning_.chosen.lateness == tuning_.whole.needed) {
      sentence("It is the least that keeps {target} of events on time.",
               "이벤트의 {target}를 제때 받을 수 있는 가장 짧은 값입니다.");
    } else if (!report_.lateness_was_given) {
      sentence(
          "It is the shortest that a report chooses; {needed} would already keep {target} on time.",
          "보고서가 스스로 고르는 가장 짧은 값이며, {needed}만 기다려도 {target}는 제때 받습니다.");
    } else if (tuning_.target.is_met(late_, events_)) {
      sentence(
          "It was given, and meets the target of {target} on time, for which {needed} would do.",
          "직접 지정한 값이며 목표인 {target}를 채웁니다. 목표만 채우려면 {needed}만 기다려도 "
          "됩니다.");
    } else {
      sentence("It was given, and misses the target of {target} on time, which takes {needed}.",
               "직접 지정한 값이며 목표인 {target}에 못 미칩니다. 목표를 채우려면 {needed} 동안 "
               "기다려야 합니다.");
      warn_of_missed_target();
    }
    const int64_t late_at_zero = tuning_.whole.curve.front().late.events;
    if (late_at_zero == 0) return;
    words_.set("at_zero", words_.events(late_at_zero));
    set_duration("all", tuning_.whole.covering_all());
    paragraph(
        "Waiting longer makes the first number more complete, and later. With no wait, {at_zero} "
        "would be late. To catch every event, each window would have to wait {all}.",
        "오래 기다릴수록 첫 숫자는 정확해지지만 발표는 늦어집니다. 전혀 기다리지 않으면 "
        "{at_zero}이 늦고, 하나도 놓치지 않으려면 윈도마다 {all} 동안 기다려야 합니다.");
    const Duration recorded = tuning_.periods.back().span.end - tuning_.periods.front().span.start;
    if (tuning_.whole.needed < recorded / 4) return;
    sentence(
        "The input is short for waits of this length, so its last windows may still lack "
        "stragglers; a longer one may call for more.",
        "기다려야 하는 시간에 비해 입력의 기간이 짧아, 마지막 윈도들에는 아직 오지 않은 이벤트가 "
        "있을 수 있습니다.");
  }

  void tell_policy() {
    if (late_ == 0) {
      paragraph("There were 0 late events, so nothing had to be corrected or dropped.",
                "늦게 온 이벤트는 0건이어서 고치거나 버린 것이 없습니다.");
      return;
    }
    paragraph(
        "An event is late if its window had already sealed. That happened to {late} "
        "({late_share}).",
        "자기 윈도가 마감된 뒤에 도착한 이벤트는 {late}({late_share})입니다.");
    if (has_amounts_) {
      words_.set("amount", amount_text(tuning_.chosen.late.amount));
      sentence("The late amount is {amount}.", "그 값을 합하면 {amount}입니다.");
    }
    if (report_.policy == Policy::update) {
      sentence(
          "The policy is update: a late event is added to its window as a correction, and the "
          "sealed number is kept beside it.",
          "update 정책에 따라 늦게 온 이벤트는 해당 윈도에 정정분으로 더하고, 마감 당시의 숫자는 "
          "따로 남겼습니다.");
    } else if (report_.policy == Policy::side) {
      sentence("The policy is side: a late event changes no sealed window, and is set aside.",
               "side 정책에 따라 늦게 온 이벤트는 마감한 윈도에 넣지 않고 따로 빼 두었습니다.");
    } else {
      sentence(
          "The policy is drop: a late event changes no sealed window, and is only tallied.",
          "drop 정책에 따라 늦게 온 이벤트는 마감한 윈도에 넣지 않고 건수와 값만 기록했습니다.");
    }
    if (report_.dropped.events == 0) {
      sentence("Nothing was dropped.", "버린 이벤트는 없습니다.");
    } else {
      sentence("That left {dropped} out of every total.",
               "어느 합계에도 들어가지 못한 것은 {dropped}입니다.");
    }
  }

  void tell_cohorts() {
    if (late_ == 0 || tuning_.cohorts.size() < 2) return;
    const CohortOutcome& worst = tuning_.cohorts.front().outcome;
    set_cohort(tuning_.cohorts.front());
    words_.set("share", percent_of(worst.late.events, worst.events));
    int64_t all_late = 0;
    for (const TunedCohort& cohort : tuning_.cohorts) all_late += cohort.outcome.late.events;
    if (all_late == 0) return;
    words_.set("part", percent_of(worst.late.events, all_late));
    paragraph(
        "The cohort {cohort} fared worst: {share} of its events were late, which is {part} of all "
        "late events.",
        "늦은 비율이 가장 높은 집단은 {cohort}입니다. 이 집단의 {share}가 늦었고, 이는 늦게 온 "
        "전체의 {part}입니다.");
    if (tuning_.meets_target(worst)) return;
    if (tuning_.target.is_met(late_, events_)) {
      story_.caveat = words_.say(
          "The whole meets the target of {target}, but {cohort} does not: {share} of its events "
          "were late.",
          "전체로는 목표인 {target}를 채우지만, {cohort} 집단은 {share}가 늦어 목표에 못 "
          "미칩니다.");
    }
    if (report_.history) return;
    set_cohort(*tuning_.slowest());
    set_duration("needed", tuning_.slowest()->profile.needed);
    sentence(
        "For every cohort to reach {target}, the lateness would have to be {needed}, which "
        "{cohort} needs.",
        "모든 집단이 {target}를 채우려면 가장 느린 {cohort} 집단에 맞춰 {needed} 동안 기다려야 "
        "합니다.");
  }

  void tell_changes() {
    const int64_t backfilled = report_.history ? report_.history->backfilled_windows : 0;
    if (!report_.restated.empty()) {
      paragraph(
          "A number is published when its window seals. Events that happened within it, but "
          "arrived later, are added afterwards, so the same window reads differently today. That "
          "changed {restated}.",
          "숫자는 윈도를 마감할 때 발표합니다. 그 시간대에 발생했지만 뒤늦게 도착한 이벤트를 "
          "나중에 더하기 때문에, 같은 윈도의 숫자가 오늘은 다르게 보입니다. 이렇게 바뀐 것은 "
          "{restated}입니다.");
    } else if (late_ > 0) {
      paragraph(
          "Late events changed no published number. The price is that the windows they missed stay "
          "short of what happened.",
          "늦게 온 이벤트 때문에 바뀐 숫자는 없습니다. 대신 그 이벤트가 빠진 윈도의 숫자는 실제와 "
          "다른 채로 남습니다.");
    } else if (backfilled == 0) {
      paragraph(
          "It did not. No event came after its window had sealed, so every number stands as first "
          "published.",
          "바뀌지 않았습니다. 마감 뒤에 도착한 이벤트가 없어 모든 숫자가 처음 발표한 "
          "그대로입니다.");
    }
    if (report_.history) add(tell_backfills(report_, words_));
    for (const Period& window : report_.most_changed(1)) tell_largest_change(window);
  }

  void tell_largest_change(const Period& window) {
    const auto value = [&](const Totals& totals) {
      return has_amounts_ ? amount_text(totals.amount) : words_.events(totals.events);
    };
    set_time("start", window.span.start);
    set_time("end", window.span.end);
    words_.set("before", value(window.sealed));
    const bool stands = window.change() == Totals();
    words_.set("after", value(window.sealed + (stands ? window.missed : window.change())));
    if (stands) {
      paragraph(
          "The largest gap is in the window from {start} to {end}. It sealed at {before}, and with "
          "its late events would be {after}.",
          "차이가 가장 큰 것은 {start}부터 {end}까지의 윈도입니다. 마감 값은 {before}이고, 늦게 온 "
          "이벤트까지 넣으면 {after}입니다.");
    } else {
      paragraph(
          "The largest change is in the window from {start} to {end}. It sealed at {before}, and "
          "now stands at {after}.",
          "가장 크게 바뀐 것은 {start}부터 {end}까지의 윈도입니다. 마감 값은 {before}이고, 지금 "
          "값은 {after}입니다.");
    }
  }

  const Report& report_;
  const Tuning& tuning_;
  int64_t events_;
  int64_t late_;
  bool has_amounts_;
  Phrasebook words_;
  Story story_;
  Story::Section* section_ = nullptr;
};

}  // namespace

Story tell_story(const Report& report, Language language) {
  return Storyteller(report, language).tell();
}

}  // namespace wmark

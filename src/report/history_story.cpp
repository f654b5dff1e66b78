#include "report/history_story.hpp"

#include "core/text.hpp"
#include "report/figures.hpp"

namespace wmark {
namespace {

std::string tell_reason(const std::string& reason, Phrasebook& words) {
  if (reason.empty()) return "";
  words.set("reason", shortened(reason, 400));
  return words.say(" The last reason given is “{reason}”.",
                   " 마지막으로 기록된 이유는 “{reason}”입니다.");
}

}  // namespace

std::string tell_settings(const Report& report, Phrasebook words) {
  const std::vector<SettingsRecord>& history = report.history->settings;
  if (history.empty()) return "";
  const SettingsRecord& last = history.back();
  words.set("first", words.duration(history.front().settings.lateness));
  words.set("policy", std::string(name_of(history.front().settings.policy)));
  words.set("changes", count_of(std::ssize(history) - 1, "change"));
  words.set("count", with_thousands(std::ssize(history) - 1));
  std::string text =
      history.size() == 1
          ? words.say("The job has had these settings from the start.",
                      "작업을 시작한 뒤로 설정은 바뀌지 않았습니다.")
          : words.say(
                "The job began with {first} and the policy {policy}, and has had {changes} of "
                "settings since. Each event was judged by the settings of its time.",
                "처음에는 {policy} 정책으로 {first} 동안 기다렸고, 그 뒤 설정을 {count}번 "
                "바꿨습니다. 각 이벤트는 당시의 설정으로 판정했습니다.");
  text += tell_reason(last.reason, words);
  if (last.settings.until) {
    words.set("until", report.zone().rfc3339(*last.settings.until));
    text += words.say(" The present lateness is temporary, until {until}.",
                      " 지금의 허용 지연은 {until}까지만 쓰는 임시 값입니다.");
  }
  return text;
}

std::string tell_longer_waits(const Report& report, Phrasebook words) {
  if (report.tuning.chosen.late.events == 0) return "";
  if (!report.has_curve()) {
    return words.say("To see what another lateness would cost, run wm tune on the job's input.",
                     "허용 지연을 바꾸면 어떻게 되는지는 작업의 입력에 wm tune 명령을 실행해 "
                     "확인할 수 있습니다.");
  }
  words.set("all", words.duration(report.tuning.whole.covering_all()));
  return words.say(
      "To catch every event so far, each window would have had to wait {all}.",
      "지금까지의 이벤트를 하나도 놓치지 않으려면 윈도마다 {all} 동안 기다려야 했습니다.");
}

std::string tell_backfills(const Report& report, Phrasebook words) {
  const JobHistory& history = *report.history;
  if (history.backfilled_windows == 0 || history.backfills.empty()) return "";
  words.set("backfilled", words.windows(history.backfilled_windows));
  words.set("count", words.events(history.backfill.events));
  words.set("amount", with_thousands(history.backfill.amount.to_string()));
  const std::string text = words.say(
      "Backfills, which are recorded apart from late events, changed {backfilled}: by {count} and "
      "{amount} in amount, net.",
      "백필로 다시 계산해 바뀐 것은 {backfilled}이며, 늦게 온 이벤트와는 따로 기록했습니다. "
      "순변화는 {count}, 값으로는 {amount}입니다.");
  return text + tell_reason(history.backfills.back().reason, words);
}

}  // namespace wmark

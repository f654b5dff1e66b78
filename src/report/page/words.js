"use strict";

// The page's data, and how its figures are worded. Times and durations are in seconds.

const data = JSON.parse(document.getElementById("data").textContent);

const say = (english, korean) => (document.documentElement.lang === "ko" ? korean : english);

// Works on the digits, so that an exact amount stays exact.
const grouped = (number) =>
  String(number).replace(/\d+/, (digits) => digits.replace(/\B(?=(\d{3})+$)/g, ","));

const signed = (number) => (Number(number) > 0 ? "+" : "") + grouped(number);

const compact = (number) =>
  number.toLocaleString(say("en", "ko"), { notation: "compact", maximumSignificantDigits: 3 });

// Says 0% and 100% only of none and all.
function percent(part, whole) {
  if (part === 0 || part === whole) return part === 0 ? "0%" : "100%";
  const value = (100 * part) / whole;
  let digits = 1;
  for (let distance = Math.min(value, 100 - value); distance > 0 && distance < 1; distance *= 10) {
    ++digits;
  }
  return (Math.round(value * 10 ** digits) / 10 ** digits).toFixed(digits) + "%";
}

// The largest `most` units of a duration.
function duration(seconds, most = 2) {
  if (seconds < 0) return "−" + duration(-seconds, most);
  if (seconds > 0 && seconds < 1) return Number((seconds * 1000).toFixed(3)) + "ms";
  if (seconds < 60) return Number(seconds.toFixed(6)) + say("s", "초");
  const minutes = Math.floor(seconds / 60);
  const parts = [
    [Math.floor(minutes / 1440), say("d", "일")],
    [Math.floor(minutes / 60) % 24, say("h", "시간")],
    [minutes % 60, say("m", "분")],
    [most > 2 ? Number((seconds % 60).toFixed(6)) : Math.floor(seconds % 60), say("s", "초")],
  ];
  const first = parts.findIndex(([count]) => count > 0);
  const shown = parts.slice(first, first + most).filter(([count]) => count > 0);
  return shown.map((part) => part.join("")).join(" ");
}

const exactDuration = (seconds) => duration(seconds, 4);

// Returns a function that labels times, as finely as an axis of this length needs.
function clockFor(length) {
  const day = 86400;
  const options = { hourCycle: "h23" };
  if (length > 300 * day) options.year = "numeric";
  if (length > day) Object.assign(options, { month: "short", day: "numeric" });
  if (length <= 6 * day) Object.assign(options, { hour: "2-digit", minute: "2-digit" });
  if (length < 1200) options.second = "2-digit";
  if (length < 6) options.fractionalSecondDigits = 3;
  const formatIn = (timeZone) => new Intl.DateTimeFormat(say("en", "ko"), { ...options, timeZone });
  let format;
  try {
    format = formatIn(data.zone);
  } catch {
    // This browser is older than the zone.
    options.timeZoneName = "short";
    format = formatIn("UTC");
  }
  return (seconds) => format.format(seconds * 1000);
}

function nameOfAffectedWindows() {
  if (data.restated === data.affected) return say("Windows restated", "정정한 윈도");
  if (data.restated === 0) return say("Windows left short", "누락이 생긴 윈도");
  return say("Windows affected", "영향받은 윈도");
}

const WORDS = {
  lateness: say("Lateness", "허용 지연"),
  onTime: say("On time", "제때 도착"),
  windows: nameOfAffectedWindows(),
  events: say("Events", "이벤트"),
  amount: say("Amount", "값"),
  sealed: say("Sealed", "마감 값"),
  late: say("Late events", "늦게 온 이벤트"),
  backfill: say("Backfill", "백필"),
  missed: say("Left out", "빠진 값"),
};

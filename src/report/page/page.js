// Puts the figures among the prose, and keeps them in step with the slider and the page's width.

const chosen = data.curve.findIndex((point) => point.lateness === data.lateness);
let stop = data.curve[chosen];

function showLags() {
  if (!data.lags.length) return;
  const title = data.history
    ? say("How long late events took to arrive", "늦게 온 이벤트가 도착하기까지 걸린 시간")
    : say("How long events take to arrive", "도착하기까지 걸린 시간");
  const note = say(
    "Events by lag, on log scales.",
    "지연별 이벤트 수입니다. 두 축 모두 로그 눈금입니다.",
  );
  const percentiles = ["p50", "p95", "p99", "max"].map(
    (name) => `${name} ${duration(data[name + "_lag"])}`,
  );
  figure("measured", title, `${note} ${percentiles.join(" · ")}`, drawing(lagChart));
}

function showCurve() {
  if (data.curve.length < 2 || data.curve[0].late.events === 0) return;
  const slider = element("input", { id: "slider", type: "range", max: data.curve.length - 1 });
  const reset = element("button", { id: "reset", type: "button" }, say("Reset", "되돌리기"));
  const choose = (index) => {
    stop = data.curve[index];
    slider.value = index;
    slider.setAttribute("aria-valuetext", exactDuration(stop.lateness));
    reset.disabled = index === chosen;
    redraw();
  };
  slider.addEventListener("input", () => choose(Number(slider.value)));
  reset.addEventListener("click", () => choose(chosen));
  const label = element("label", { for: "slider" }, say("Try another", "바꿔 보기"));
  figure(
    "lateness",
    say("What waiting buys", "기다린 만큼 얻는 것"),
    data.history
      ? say(
          "Share of events that a longer lateness would have kept on time.",
          "더 오래 기다렸다면 제때 도착했을 비율입니다.",
        )
      : say(
          "Share of events on time, by lateness. Every figure is exact.",
          "허용 지연에 따라 제때 도착하는 비율입니다. 모두 추정이 아닌 정확한 값입니다.",
        ),
    drawing((width) => curveChart(width, stop, choose)),
    element("div", { class: "control" }, label, slider, reset),
    drawing(() => tiles("tried", stop, exactDuration)),
  );
  choose(chosen);
}

function showWatermark() {
  if (data.sample.length < 2) return;
  const dots = data.history
    ? say("Dots are a sample of the late events.", "점은 늦게 온 이벤트의 표본입니다.")
    : say(
        "Dots are a sample that favours stragglers.",
        "점은 많이 늦은 이벤트를 더 담은 표본입니다.",
      );
  figure(
    "lateness",
    say("The watermark against arrival time", "도착 시각으로 본 워터마크"),
    say(
      `How far the watermark and each event were behind the clock (${data.zone}). An event above the line is late if its window has sealed. ${dots}`,
      `워터마크와 각 이벤트가 도착 시각(${data.zone})보다 얼마나 뒤처졌는지 보여 줍니다. 선 위에 있고 윈도까지 마감된 이벤트가 늦은 것입니다. ${dots}`,
    ),
    legend([
      ["mark", say("Watermark", "워터마크")],
      ["sealed", WORDS.onTime],
      ["late", say("Late", "늦게 도착")],
    ]),
    drawing((width) => watermarkChart(width, stop?.lateness ?? data.lateness)),
  );
}

function showSettings() {
  if (!data.history?.settings.length) return;
  const until = (row) => (row.until ? say(` (until ${row.until})`, ` (${row.until}까지)`) : "");
  figure(
    "lateness",
    say("History of settings", "설정 변경 이력"),
    say("Newest first.", "최근 것부터 보여 줍니다."),
    table("settings", [...data.history.settings].reverse(), [
      [say("From", "적용 시각"), (row) => row.at ?? say("the start", "처음")],
      [WORDS.lateness, (row) => exactDuration(row.lateness)],
      [say("Policy", "정책"), (row) => row.policy],
      [say("Reason", "이유"), (row) => row.reason + until(row), "words"],
    ]),
  );
}

function showLateShare() {
  const late = (period) => period.late.events + period.missed.events;
  if (data.periods.length < 2 || !data.periods.some(late)) return;
  const share = (period) => [
    ["late", (100 * late(period)) / (period.sealed.events + late(period) || 1)],
  ];
  figure(
    "late",
    say("Late share over time", "시간대별로 늦게 온 비율"),
    say(
      "A burst shows here even when the average is small.",
      "평균이 낮아도 특정 시간대에 몰렸다면 여기에 드러납니다.",
    ),
    drawing((width) =>
      periodChart(
        width,
        150,
        say("Late, by event time", "발생 시각 기준"),
        share,
        (tick) => tick + "%",
      ),
    ),
  );
}

function showCohorts() {
  if (!data.cohorts.length) return;
  const share = (row) => row.late / (row.events || 1);
  const worst = share(data.cohorts[0]) || 1;
  const tone = (row) => (row.meets_target ? "sealed" : "late");
  const columns = [
    [say("Cohort", "집단"), (row) => row.name, "words"],
    [WORDS.events, (row) => grouped(row.events)],
    [say("Late", "늦음"), (row) => grouped(row.late)],
    [
      say("Share", "비율"),
      (row) => percent(row.late, row.events),
      "",
      (row) => (row.meets_target ? "" : "late"),
    ],
    ["", (row) => meter(share(row) / worst), "meter", tone],
  ];
  if (!data.history) columns.push([say("Needs", "필요한 지연"), (row) => duration(row.needed)]);
  const [shown, all] = [data.cohorts.length, grouped(data.cohort_count)];
  const more =
    shown < data.cohort_count
      ? say(` These are ${shown} of ${all}.`, ` 전체 ${all}개 중 ${shown}개입니다.`)
      : "";
  const note = data.cohorts[0].meets_target
    ? say(
        `All meet the target of ${data.target}% on time.`,
        `모든 집단이 목표인 ${data.target}%를 채웁니다.`,
      )
    : say(
        `Those in orange miss the target of ${data.target}% on time.`,
        `주황색은 목표인 ${data.target}%에 못 미치는 집단입니다.`,
      );
  figure(
    "late",
    say("Cohorts, worst first", "집단별 결과, 많이 늦은 순"),
    note + more,
    table("cohorts", data.cohorts, columns),
  );
}

function showCauses() {
  if (!data.history || !data.most_changed.length) return;
  const { late, backfill, backfilled_windows } = data.history;
  const rows = [
    { name: WORDS.late, style: "late", change: late, windows: data.restated },
    { name: WORDS.backfill, style: "backfill", change: backfill, windows: backfilled_windows },
  ];
  const size = (row) => Math.abs(valueOf(row.change));
  const most = Math.max(...rows.map(size)) || 1;
  figure(
    "changes",
    say("Late against backfill", "늦게 온 자료와 백필"),
    say(
      "The net change to sealed windows, by cause.",
      "마감한 윈도의 순변화를 원인별로 나눴습니다.",
    ),
    table("causes", rows, [
      [say("Cause", "원인"), (row) => row.name],
      [say("Windows", "윈도"), (row) => grouped(row.windows)],
      [WORDS.events, (row) => signed(row.change.events)],
      [WORDS.amount, (row) => signed(row.change.amount)],
      ["", (row) => meter(size(row) / most), "meter", (row) => row.style],
    ]),
  );
}

function showWindows() {
  if (!data.periods.length) return;
  const chart = (height, title, parts) =>
    drawing((width) =>
      periodChart(width, height, title, (period) =>
        parts.map((part) => [part, Number(valueOf(period[part]))]),
      ),
    );
  const all = ["sealed", ...AFTER_SEALING];
  const charts = [chart(200, data.has_amounts ? WORDS.amount : WORDS.events, all)];
  if (AFTER_SEALING.length)
    charts.push(
      chart(140, say("After sealing, enlarged", "마감 뒤에 온 것만 확대"), AFTER_SEALING),
    );
  const each = Math.ceil(data.windows / data.periods.length);
  const note =
    each > 1
      ? say(
          `Each bar is up to ${grouped(each)} windows.`,
          `막대 하나는 윈도 최대 ${grouped(each)}개입니다.`,
        )
      : say("Each bar is a window.", "막대 하나가 윈도 하나입니다.");
  figure(
    "changes",
    say("Sealed values, and what came after", "마감 값과 그 뒤에 온 것"),
    `${note} ${say("Time zone", "시간대")}: ${data.zone}.`,
    legend(all.map((part) => [part, WORDS[part]])),
    ...charts,
  );
}

function showLargest() {
  if (!data.most_changed.length) return;
  const difference = (part) => [WORDS[part], (row) => signed(valueOf(row[part])), "", () => part];
  // Cumulative windows share their start.
  const starts = new Set(data.periods.map((period) => period.start));
  const edge =
    starts.size < data.periods.length
      ? [say("Window up to", "윈도 끝"), (row) => row.to]
      : [say("Window from", "윈도 시작"), (row) => row.from];
  figure(
    "changes",
    say("The largest differences", "차이가 가장 큰 윈도"),
    "",
    table("largest", data.most_changed, [
      edge,
      [WORDS.sealed, (row) => grouped(valueOf(row.sealed))],
      ...AFTER_SEALING.filter((part) => part !== "missed").map(difference),
      [say("Now", "지금 값"), (row) => grouped(valueOf(row.now))],
      ...AFTER_SEALING.filter((part) => part === "missed").map(difference),
    ]),
  );
}

// Browsers would break a line within a time, or between a figure and its Korean particle.
function keepFiguresWhole() {
  const isFigure = (word) => /\d/.test(word) && word.length <= 32;
  for (const block of document.querySelectorAll("h1, .caveat, section > p")) {
    const words = block.textContent.split(/( )/).filter(Boolean);
    block.replaceChildren(
      ...words.map((word) => (isFigure(word) ? element("span", { class: "whole" }, word) : word)),
    );
  }
}

keepFiguresWhole();
if (data.events > 0)
  document
    .querySelector("header")
    .append(tiles("chosen", { ...data, restated: data.affected }, duration));
showLags();
showCurve();
showWatermark();
showSettings();
showLateShare();
showCohorts();
showCauses();
showWindows();
showLargest();
redraw();
addEventListener("resize", redraw);
matchMedia("print").addEventListener("change", redraw);

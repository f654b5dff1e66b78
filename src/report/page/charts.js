// Each chart takes its width and returns a drawing. `stop` is the slider's point of the curve.

function lagChart(width) {
  const plot = new Plot(width, 250, say("Events by lag", "지연별 이벤트 수"), 44);
  const { lags } = data;
  // The range that holds zero has no place on a log scale, so it gets the width of a doubling.
  const low = Math.min(lags[0].from ?? lags[0].to / 2, data.lateness || Infinity);
  const high = Math.max(lags.at(-1).to, data.lateness);
  const x = logarithmic(low, high, plot.left, plot.right);
  const most = Math.max(...lags.map((range) => range.events));
  const y = logarithmic(0.5, most * 1.2, plot.bottom, plot.top);
  const powers = Array.from(String(most), (_, power) => 10 ** power);
  plot.yAxis(powers, y, compact);
  plot.across(plot.bottom, "grid");
  const zero = lags[0].from === null ? [0] : [];
  plot.xAxis([...zero, ...durationTicks(low * 1.01, high)], x, duration, 46);

  const total = lags.reduce((sum, range) => sum + range.events, 0);
  for (const { from, to, events } of lags) {
    plot.bar(x(from), x(to), plot.bottom, y(events), "sealed faint");
    const range = from === null ? `< ${duration(to)}` : `${duration(from)} – ${duration(to)}`;
    plot.tip(x(from), x(to), `${range}: ${grouped(events)} (${percent(events, total)})`);
  }
  const room = width < 500 ? 30 : 84;
  for (const name of spaced(["p50", "p95", "p99"], (name) => x(data[name + "_lag"]), room)) {
    const lag = data[name + "_lag"];
    plot.upright(x(lag), 36, "rule");
    plot.caption(x(lag), 31, width < 500 ? name : `${name} ${duration(lag)}`, "label");
  }
  plot.upright(x(data.lateness), 36, "line mark");
  const label = `${say("lateness", "허용 지연")} ${duration(data.lateness)}`;
  plot.caption(x(data.lateness), 13, label, "label mark");
  return plot.svg;
}

// `choose` is given the number of the stop that the reader points at.
function curveChart(width, stop, choose) {
  const plot = new Plot(
    width,
    240,
    say("Share on time, by lateness", "허용 지연별 제때 도착한 비율"),
  );
  const { curve } = data;
  const high = curve.at(-1).lateness * 1.2;
  const low =
    curve[0].lateness || Math.max(curve[1].lateness / 2, Math.min(high / 1e5, data.lateness / 2));
  const x = logarithmic(low, high, plot.left, plot.right);
  const onTime = (point) => 100 - (100 * point.late.events) / data.events;
  const ticks = roundTicks(Math.min(onTime(curve[0]), data.target), 100, 5);
  const y = linear(ticks[0], 100, plot.bottom, plot.top);
  plot.yAxis(ticks, y, (tick) => tick + "%");
  plot.xAxis([curve[0].lateness, ...durationTicks(low * 1.01, high)], x, duration, 46);

  const steps = curve.flatMap((point, index) => [
    [x(point.lateness), y(onTime(point))],
    [x(curve[index + 1]?.lateness ?? high), y(onTime(point))],
  ]);
  const floor = [plot.right, plot.left].map((edge) => [edge, plot.bottom]);
  plot.add("path", { d: pathThrough([...steps, ...floor]), class: "area sealed" });
  plot.add("path", { d: pathThrough(steps), class: "line sealed" });
  plot.across(y(data.target), "rule");
  const targetY = y(data.target) + (y(data.target) > plot.bottom - 20 ? -6 : 15);
  plot.text(plot.left + 6, targetY, `${say("target", "목표")} ${data.target}%`, "start", "label");
  plot.upright(x(data.lateness), plot.top, "rule mark");
  plot.upright(x(stop.lateness), y(onTime(stop)), "line mark");
  plot.add("circle", { cx: x(stop.lateness), cy: y(onTime(stop)), r: 6, class: "knob mark" });

  plot.svg.addEventListener("click", (event) => {
    const at = event.clientX - plot.svg.getBoundingClientRect().left;
    const distances = curve.map((point) => Math.abs(x(point.lateness) - at));
    choose(distances.indexOf(Math.min(...distances)));
  });
  return plot.svg;
}

function watermarkChart(width, lateness) {
  const plot = new Plot(width, 260, say("Lag by arrival time", "도착 시각별 지연"));
  const sample = data.sample.map(([arrival, lag, trail, overdue]) => ({
    arrival,
    lag,
    trail,
    overdue,
  }));
  const judged = sample.filter((event) => event.trail !== null);
  const dots = sample.filter((event) => event.lag !== null);
  const lags = dots.map((event) => event.lag);
  // A ledger has the watermarks as they were, and a file has them at zero lateness.
  const shift = data.history ? lateness - data.lateness : lateness;
  const trails = judged.map((event) => event.trail + shift);
  const measurable = [...lags, ...trails].filter((lag) => lag > 0);
  const low = (measurable.length ? Math.min(...measurable) : 1) / 2;
  const high = Math.max(low * 4, ...lags, ...trails) * 1.3;
  const y = logarithmic(low, high, plot.bottom, plot.top);
  const zero = measurable.length < lags.length + trails.length ? [0] : [];
  plot.yAxis([...zero, ...durationTicks(low * 1.01, high)], y, duration);

  const [first, last] = [sample[0].arrival, sample.at(-1).arrival];
  const x = linear(first, last, plot.left, plot.right);
  const step = ROUND_DURATIONS.find((length) => x(first + length) - x(first) >= 56);
  const ticks = [];
  for (let time = Math.ceil(first / step) * step; time <= last; time += step) ticks.push(time);
  plot.xAxis(ticks.length ? ticks : [first], x, clockFor(last - first), 100);

  const isLate = (event) => event.overdue !== null && event.overdue >= lateness;
  const r = width < 500 ? 1.5 : 2;
  for (const event of dots.sort((left, right) => isLate(left) - isLate(right))) {
    const style = isLate(event) ? "dot late" : "dot sealed";
    plot.add("circle", { cx: x(event.arrival), cy: y(event.lag), r, class: style });
  }
  if (judged.length) {
    const points = judged.map((event, index) => [x(event.arrival), y(trails[index])]);
    plot.add("path", { d: pathThrough(points), class: "line mark" });
  }
  return plot.svg;
}

const valueOf = (totals) => (data.has_amounts ? totals.amount : totals.events);

// Those of a period's parts that this report has.
const AFTER_SEALING = ["late", "backfill", "missed"].filter((part) =>
  data.periods.some((period) => period[part].events !== 0 || Number(period[part].amount) !== 0),
);

// One bar for each period. `parts` maps a period to the [style, value] pairs that are stacked.
function periodChart(width, height, title, parts, label = compact) {
  const plot = new Plot(width, height, title, 28);
  const { periods } = data;
  const stacks = periods.map(parts);
  const reach = (pick) =>
    pick(...stacks.map((stack) => stack.reduce((sum, [, value]) => sum + pick(value, 0), 0)));
  const ticks = roundTicks(reach(Math.min), reach(Math.max), height > 150 ? 4 : 3);
  const y = linear(ticks[0], ticks.at(-1), plot.bottom, plot.top);
  const x = linear(
    0,
    periods.length,
    plot.left,
    Math.min(plot.right, plot.left + 90 * periods.length),
  );
  plot.text(0, 13, title, "start", "label");
  plot.yAxis(ticks, y, label);
  const clock = clockFor(periods.at(-1).start - periods[0].start);
  const every = [1, 2, 3, 5, 10, 15, 20, 30, 60].find((count) => x(count) - x(0) >= 80) ?? 90;
  const labelled = [...periods.keys()].filter((index) => index % every === 0);
  plot.xAxis(labelled, x, (index) => clock(periods[index].start), 80);

  stacks.forEach((stack, index) => {
    const ends = { true: 0, false: 0 };
    for (const [style, value] of stack) {
      const from = ends[value > 0];
      plot.bar(x(index), x(index + 1), y(from), y((ends[value > 0] = from + value)), style);
    }
    const period = periods[index];
    const lines = [
      `${period.from} – ${period.to}`,
      `${WORDS.sealed} ${grouped(valueOf(period.sealed))}`,
      ...AFTER_SEALING.map((part) => `${WORDS[part]} ${signed(valueOf(period[part]))}`),
    ];
    plot.tip(x(index), x(index + 1), lines.join("\n"));
  });
  return plot.svg;
}

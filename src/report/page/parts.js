// The parts of which figures are made.

const byId = (id) => document.getElementById(id);
const drawings = [];

function figure(section, title, note, ...content) {
  const caption = element("figcaption", {}, element("h3", {}, title), element("p", {}, note));
  byId(section).append(element("figure", {}, caption, ...content));
}

// A place whose content `draw` makes from its width, now and whenever something changes.
function drawing(draw) {
  const holder = element("div");
  drawings.push(() => holder.replaceChildren(draw(Math.max(holder.clientWidth, 240))));
  return holder;
}

const redraw = () => drawings.forEach((draw) => draw());

const legend = (entries) =>
  element(
    "div",
    { class: "legend" },
    ...entries.map(([style, name]) => element("span", { class: style }, name)),
  );

// The four figures that sum up a lateness.
function tiles(id, { lateness, late, restated }, showDuration) {
  const tile = (name, label, value, note, style = "") =>
    element(
      "div",
      {},
      element("dt", {}, label),
      element(
        "dd",
        { class: style },
        element("span", { id: `${id}-${name}` }, value),
        element("small", { id: `${id}-${name}-note` }, note),
      ),
    );
  const [events, windows] = [grouped(data.events), grouped(data.windows)];
  return element(
    "dl",
    {},
    tile(
      "lateness",
      WORDS.lateness,
      showDuration(lateness),
      say("each window waits", "윈도마다 기다리는 시간"),
      "mark",
    ),
    tile(
      "share",
      WORDS.onTime,
      percent(data.events - late.events, data.events),
      say(`of ${events}`, `전체 ${events}건 중`),
    ),
    tile(
      "late",
      WORDS.late,
      grouped(late.events),
      data.has_amounts ? `${say("amount", "값")} ${grouped(late.amount)}` : "",
      late.events ? "late" : "",
    ),
    tile(
      "restated",
      WORDS.windows,
      grouped(restated),
      say(`of ${windows}`, `전체 ${windows}개 중`),
    ),
  );
}

// Each column is [heading, row => content, class of the column, row => tone of the cell].
function table(id, rows, columns) {
  const headings = columns.map(([heading, , style = ""]) =>
    element("th", { class: style }, heading),
  );
  const line = (row) =>
    element(
      "tr",
      {},
      ...columns.map(([, content, style = "", tone]) =>
        element("td", { class: `${style} ${tone?.(row) ?? ""}` }, content(row)),
      ),
    );
  const head = element("thead", {}, element("tr", {}, ...headings));
  const body = element("tbody", {}, ...rows.map(line));
  return element("div", { class: "scroll" }, element("table", { id }, head, body));
}

const meter = (share) => element("div", { style: `width: ${100 * share}%` });

// Shares over time as two lines with their intervals, above the number of reviews in each period.

const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// A line breaks where a period has too few reviews.
function unbrokenRuns(rows) {
  const runs = [];
  rows.forEach((row, i) => (row.selection.period - 1 === rows[i - 1]?.selection.period ? runs.at(-1).push(row) : runs.push([row])));
  return runs;
}

function trendTable(rows) {
  const cell = (row, tone) => {
    const figure = share(row[tone], row.reviews);
    return html("td", {}, percent(figure.value), " ", html("small", {}, range(figure)));
  };
  return html("details", { class: "numbers" }, html("summary", {}, "Show the numbers"), html("table", {},
    html("tr", {}, ["Period", "Reviews", "Criticised", "Praised"].map((heading) => html("th", {}, heading))),
    rows.map((row) => html("tr", {},
      html("th", {}, data.periods.names[row.selection.period]), html("td", {}, number(row.reviews)),
      cell(row, "criticised"), cell(row, "praised")))));
}

function trendChart(rows, width) {
  const [left, top, bottom, floor] = [44, 10, 230, 282];
  const [first, last] = [rows[0].selection.period, rows.at(-1).selection.period];
  const slot = (width - left) / (last - first + 1);
  const highest = Math.max(...rows.map((row) => share(Math.max(row.praised, row.criticised), row.reviews).high));
  const step = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2].find((size) => highest / size <= 5);
  const steps = Math.ceil(highest / step);
  const x = (row) => left + slot * (row.selection.period - first + 0.5);
  const y = (fraction) => bottom - ((bottom - top) * fraction) / (step * steps);

  const grid = Array.from({ length: steps + 1 }, (_, i) => svg("g", {},
    svg("line", { x1: left, x2: width, y1: y(i * step), y2: y(i * step) }),
    svg("text", { x: left - 8, y: y(i * step) + 4, "text-anchor": "end" }, `${+(100 * i * step).toFixed(1)}%`)));

  const lines = Object.keys(TONES).flatMap((tone) => unbrokenRuns(rows).map((run) => {
    const along = (part) => run.map((row) => [x(row), y(share(row[tone], row.reviews)[part])]);
    return svg("g", { class: tone },
      svg("polygon", { points: [...along("high"), ...along("low").reverse()].join(" "), "stroke-width": run.length > 1 ? 0 : 8 }),
      svg("polyline", { points: along("value").join(" ") }),
      along("value").map(([cx, cy]) => svg("circle", { cx, cy, r: Math.min(3.5, slot / 3) })));
  }));

  const busiest = Math.max(...rows.map((row) => row.reviews));
  let free = 0;
  const periods = rows.map((row) => {
    const name = data.periods.names[row.selection.period];
    const label = name.replace("Week of ", "");
    const half = 3.6 * label.length;
    const fits = x(row) - half >= free && x(row) + half <= width;
    if (fits) free = x(row) + half + 20;
    const [height, across] = [(32 * row.reviews) / busiest, Math.min(0.6 * slot, 36)];
    const shares = Object.keys(TONES).map((tone) => `${percent(row[tone] / row.reviews)} ${tone}`).join(", ");
    return svg("g", {},
      svg("rect", { class: "volume", x: x(row) - across / 2, y: floor - height, width: across, height }),
      fits && svg("text", { x: x(row), y: floor + 18, "text-anchor": "middle" }, label),
      svg("rect", { class: "hover", x: x(row) - slot / 2, y: 0, width: slot, height: floor },
        svg("title", {}, `${name}: ${reviews(row.reviews)}, ${shares}`)));
  });
  return svg("svg", { viewBox: `0 0 ${width} 306`, role: "img", "aria-label": "Praise and criticism over time" }, grid, lines, periods);
}

function drawTrend(container, group, subject) {
  const { unit, names } = data.periods;
  const rows = names
    .map((_, period) => selectionOf(group, period))
    .filter((selection) => selection?.reviews >= data.fewestReviews)
    .map((selection) => rowOf(selection, subject));
  if (rows.length < 2) {
    const only = group === null ? "" : " In a long list, only the largest groups have one.";
    return container.replaceChildren(html("p", { class: "note" }, `A trend needs two ${unit}s with ${data.fewestReviews} or more reviews each.${only}`));
  }
  const missing = selectionOf(group, null).reviews - rows.reduce((sum, row) => sum + row.reviews, 0);
  const key = (kind, meaning) => html("span", { class: kind }, meaning);
  container.replaceChildren(
    html("p", { class: "key" }, key("praised", "Praised"), key("criticised", "Criticised"), key("volume", "Number of reviews")),
    trendChart(rows, container.clientWidth),
    html("p", { class: "note" }, "Shading is the 95% interval. ",
      missing > 0 && `Not drawn: ${reviews(missing)} without a date or in a ${unit} with fewer than ${data.fewestReviews}.`),
    trendTable(rows));
}

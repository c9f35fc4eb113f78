// A list of rows with criticism to the left and praise to the right. Each row opens to its quotes.

const FIRST_ROWS = 10;
const MORE_ROWS = 40;

function blockquote({ group, period, before, span, after }, tone) {
  const source = [data.groups && groupName(group), data.periods?.names[period]].filter(Boolean).join(" · ");
  return html("blockquote", { class: tone },
    html("p", { dir: "auto" }, before, span && html("mark", {}, span), after),
    source && html("cite", {}, source));
}

function explanation(row) {
  const neutral = row.mentioned - row.praised - row.criticised + row.mixed;
  const parts = [[row.praised - row.mixed, "praise"], [row.criticised - row.mixed, "criticism"], [row.mixed, "both"], [neutral, "neutral"]];
  const breakdown = parts.filter(([count]) => count).map(([count, what]) => `${what} ${number(count)}`).join(", ");
  const mentions = share(row.mentioned, row.reviews);
  const column = (tone, heading) => {
    const quotes = quotesOf(row, tone).slice(0, 3).map((quote) => blockquote(quote, tone));
    const none = row[tone] ? "The page had no room for a quote here." : "None.";
    return html("div", {}, html("h3", { class: tone }, heading), quotes.length ? quotes : html("p", { class: "note" }, none));
  };
  return html("div", { class: "explanation" },
    html("p", {},
      `Mentioned in ${number(row.mentioned)} of ${reviews(row.reviews)} (${percent(mentions.value)}, likely ${range(mentions)})`,
      breakdown && `: ${breakdown}`, ".", row.also && ` Includes: ${row.also}.`),
    html("div", { class: "quotes" }, column("criticised", "Criticism"), column("praised", "Praise")));
}

function barRow(row, scale) {
  const side = (tone) => {
    const { value, low, high } = share(row[tone], row.reviews);
    const width = (fraction) => `${(100 * fraction) / scale[tone]}%`;
    return [
      html("span", { class: `figure ${tone}` }, html("b", {}, percent(value)), html("span", { class: "unseen" }, ` ${tone} `),
        html("small", {}, ` (${range({ low, high })}) `), html("small", { class: "count" }, reviews(row[tone]))),
      html("span", { class: `track ${tone}`, style: `--value: ${width(value)}; --low: ${width(low)}; --high: ${width(high)}` }),
    ];
  };
  const [[criticismFigure, criticismBar], [praiseFigure, praiseBar]] = [side("criticised"), side("praised")];
  const details = html("details", { class: row.pinned ? "pinned" : "" }, html("summary", {},
    html("span", { class: "name" }, html("bdi", {}, row.name), html("small", {}, row.caption ?? `${reviews(row.mentioned)} mention${row.mentioned === 1 ? "s" : ""} it`)),
    criticismFigure, html("span", { class: "tracks" }, criticismBar, praiseBar), praiseFigure));
  details.addEventListener("toggle", () => details.append(explanation(row)), { once: true });
  return details;
}

function drawBars(container, rows, empty, limit = FIRST_ROWS) {
  if (!rows.length) return container.replaceChildren(html("p", { class: "note" }, empty));
  const shown = rows.slice(0, rows.length <= limit + 2 ? undefined : limit);
  const reach = (tone) => Math.max(...shown.map((row) => share(row[tone], row.reviews).high));
  const [left, right] = [reach("criticised"), reach("praised")];
  const scale = { criticised: Math.max(left, right / 4), praised: Math.max(right, left / 4) };
  container.style.setProperty("--sides", `${1000 * scale.criticised}fr ${1000 * scale.praised}fr`);
  container.replaceChildren(
    html("div", { class: "legend" },
      html("span", { class: "name" }),
      html("span", { class: "figure criticised" }, html("b", {}, "Criticised")),
      html("span", { class: "axis" }, "share of reviews, with its likely range"),
      html("span", { class: "figure praised" }, html("b", {}, "Praised"))),
    ...shown.map((row) => barRow(row, scale)));
  if (shown.length < rows.length) {
    const more = html("button", { class: "more" }, `Show more (${number(rows.length - shown.length)} left)`);
    more.onclick = () => drawBars(container, rows, empty, limit + MORE_ROWS);
    container.append(more);
  }
}

// The findings, and the controls that choose what is drawn.

const find = (selector, within = document) => within.querySelector(selector);
const searchable = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().trim();
const chosen = (id) => (find(id)?.value ? Number(find(id).value) : null);
const current = () => selectionOf(chosen("#group"), chosen("#period"));
const KINDS = { topic: "Topics", category: "Categories", term: "Terms" };
const FEW_REVIEWS = 30;

const ranked = (rows, tone, order) => ordered(rows.filter((row) => row[tone]), order);

function finding(rows, terms, heading, tone, order) {
  const base = (row) => (order === "sore" ? row.mentioned : row.reviews);
  const [leader, second] = ranked(rows, tone, order);
  const card = html("article", {}, html("h2", { class: tone }, heading, leader && ` · ${leader.kind}`));
  if (!leader) return fill(card, {}, [html("p", { class: "note" }, `Nothing is ${tone} in these reviews.`)]);

  const figure = share(leader[tone], base(leader));
  const close = second && share(second[tone], base(second)).high > figure.low;
  const whose = order === "sore" ? `the ${reviews(leader.mentioned)} mentioning it` : reviews(leader.reviews);
  const quote = quotesOf(leader, tone).slice(0, 2).at(order === "sore" ? -1 : 0);
  const leadingTerms = ranked(terms, tone, order).filter((row) => row !== leader).slice(0, 5);
  return fill(card, {}, [
    html("h3", { dir: "auto" }, leader.name),
    html("p", {}, `${tone === "praised" ? "Praised" : "Criticised"} in `, html("b", { class: tone }, percent(figure.value)),
      ` of ${whose} `, html("span", { class: "together" }, `(likely ${range(figure)}).`),
      close && ` Too close to call against “${second.name}”.`),
    quote ? blockquote(quote, tone) : html("div", {}),
    leadingTerms.length > 0 && html("div", {},
      html("h4", {}, leader.kind === "term" ? "Followed by" : "Among all terms"),
      html("ol", {}, leadingTerms.map((row) => html("li", {}, html("bdi", {}, row.name),
        html("span", {}, order === "sore" ? `${number(row[tone])} of ${number(row.mentioned)}` : percent(row[tone] / row.reviews)))))),
  ]);
}

function showFindings() {
  const all = rowsOf(current());
  const kinds = Object.keys(KINDS).map((kind) => all.filter((row) => row.kind === kind));
  const broadest = kinds.find((rows) => rows.length > 1) ?? all;
  const terms = kinds.at(-1);
  // The third card turns to terms rather than repeat the second.
  const repeats = ranked(broadest, "criticised", "sore")[0] === ranked(broadest, "criticised", "criticised")[0];
  find("#findings").replaceChildren(
    finding(broadest, terms, "Most praised", "praised", "praised"),
    finding(broadest, terms, "Most criticised", "criticised", "criticised"),
    finding(repeats && terms.some((row) => row.criticised) ? terms : broadest, terms, "Worst when mentioned", "criticised", "sore"));
}

function showSubjects(section) {
  const wanted = searchable(find("input", section)?.value ?? "");
  const rows = rowsOf(current()).filter((row) => row.kind === section.id && searchable(`${row.name} ${row.also ?? ""}`).includes(wanted));
  const partial = current() !== selectionOf(null, null) && Object.values(data.subjects).some((subject) => !subject.complete);
  const empty = partial ? "None here. Rarer ones are listed only with the filters off." : "None here.";
  drawBars(find(".bars", section), ordered(rows, find("select", section).value), empty);
}

function showTrend() {
  if (!data.periods) return;
  const [group, subject] = [chosen("#group"), chosen("#trend-subject")];
  const whose = group === null ? "" : ` for ${groupName(group)}`;
  find("#trend .lead").textContent = `The share of each ${data.periods.unit}’s reviews${whose} that praise or criticise “${data.subjects[subject].name}”.`;
  drawTrend(find("#trend .chart"), group, subject);
}

function showComparison() {
  if (!data.groups) return;
  const subject = chosen("#comparison-subject");
  const wanted = searchable(find("#comparison input").value);
  const named = (group, name) => {
    const row = rowOf(selectionOf(group, null), subject);
    return { ...row, name, caption: reviews(row.reviews), pinned: group === null || group === chosen("#group") };
  };
  const rows = ordered(data.groups.names.map((_, group) => named(group, groupName(group))), find("#comparison-order").value)
    .filter((row) => searchable(row.name).includes(wanted));
  const listed = [named(null, "All reviews"), ...rows.filter((row) => row.pinned), ...rows.filter((row) => !row.pinned)];
  const when = chosen("#period") === null ? "" : ", over all periods";
  find("#comparison .lead").textContent = `The share of each one’s reviews that praise or criticise “${data.subjects[subject].name}”${when}.`;
  drawBars(find("#comparison .bars"), rows.length ? listed : [], "No name matches.");
}

function showAll() {
  for (const option of find("#period")?.options ?? []) {
    option.disabled = !selectionOf(chosen("#group"), option.value ? Number(option.value) : null);
  }
  if (!current()) find("#period").value = "";
  const count = current().reviews;
  find("#selected").textContent = reviews(count) + (count < FEW_REVIEWS ? ": few, so read with care" : "");
  find("#reset").hidden = current() === selectionOf(null, null);
  showFindings();
  document.querySelectorAll(".subjects").forEach(showSubjects);
  showTrend();
  showComparison();
}

function offerFilters() {
  const offer = (id, everything, options) => find(id)?.append(new Option(everything, ""), ...options);
  const options = (split) => split?.names.map((name, value) => new Option(name, value)) ?? [];
  offer("#group", "All", options(data.groups).sort((a, b) => alphabetical(a.text, b.text)));
  offer("#period", "All", options(data.periods).filter((option) => selectionOf(null, option.value)));
  find("#filters").hidden = !data.groups && !data.periods;
  find("#filters").onchange = showAll;
  find("#reset").onclick = () => {
    document.querySelectorAll("#filters select").forEach((select) => (select.value = ""));
    showAll();
  };
}

function offerSubjects(select) {
  const complete = rowsOf(selectionOf(null, null)).filter((row) => row.complete);
  for (const [kind, label] of Object.entries(KINDS)) {
    const options = complete.filter((row) => row.kind === kind).map((row) => new Option(row.name, row.subject));
    if (options.length) select.append(html("optgroup", { label }, options));
  }
}

offerFilters();
if (data.groups?.names.every(isBare)) find("#comparison-order").value = "name";
document.querySelectorAll("#trend-subject, #comparison-subject").forEach(offerSubjects);
for (const section of document.querySelectorAll(".subjects")) section.oninput = () => showSubjects(section);
find("#trend")?.addEventListener("input", showTrend);
find("#comparison")?.addEventListener("input", showComparison);
window.onresize = () => find("#trend svg")?.viewBox.baseVal.width === find("#trend .chart")?.clientWidth || showTrend();
find("#download").href = URL.createObjectURL(new Blob(["\ufeff", data.summary], { type: "text/csv" }));
find("#download").hidden = find("main").hidden = false;
showAll();

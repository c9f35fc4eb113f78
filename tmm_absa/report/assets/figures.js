// The page's data, and how a figure is worked out and worded.

const data = JSON.parse(document.getElementById("data").textContent);
const TONES = { praised: 1, criticised: 2 };

// A selection is the reviews of one group in one period; null stands for all groups, or all periods.
const selections = new Map(
  data.selections.map(([group, period, reviews, counts]) => [`${group} ${period}`, { group, period, reviews, counts }]),
);
const selectionOf = (group, period) => selections.get(`${group} ${period}`);

// A value such as 4 means little without its column's name.
const isBare = (name) => /^([\d.,]+|\(blank\))$/.test(name);
const groupName = (group, { column, names } = data.groups) => (isBare(names[group]) ? `${column} ${names[group]}` : names[group]);

function toRow(selection, [subject, mentioned, praised, criticised, mixed]) {
  return { ...data.subjects[subject], subject, selection, reviews: selection.reviews, mentioned, praised, criticised, mixed };
}

const rowsOf = (selection) => selection.counts.map((counts) => toRow(selection, counts));
const rowOf = (selection, subject) =>
  toRow(selection, selection.counts.find(([other]) => other === subject) ?? [subject, 0, 0, 0, 0]);

function quotesOf({ subject, selection }, tone) {
  const within = (part, chosen) => chosen === null || part === chosen;
  return data.quotes
    .filter(([s, t, group, period]) => s === subject && t === TONES[tone] && within(group, selection.group) && within(period, selection.period))
    .map(([, , group, period, before, span, after]) => ({ group, period, before, span, after }));
}

// Wilson's score interval, as in the summary table.
function share(count, total) {
  const zz = data.z ** 2;
  const centre = count + zz / 2;
  const reach = data.z * Math.sqrt((count * (total - count)) / total + zz / 4);
  return { value: count / total, low: Math.max(0, (centre - reach) / (total + zz)), high: Math.min(1, (centre + reach) / (total + zz)) };
}

const MEASURES = {
  mentioned: (row) => row.mentioned,
  praised: (row) => row.praised,
  criticised: (row) => row.criticised,
  reviews: (row) => row.reviews,
  sore: (row) => share(row.criticised, row.mentioned).low,
  surelyPraised: (row) => share(row.praised, row.reviews).low,
  surelyCriticised: (row) => share(row.criticised, row.reviews).low,
};
const alphabetical = new Intl.Collator(undefined, { numeric: true }).compare;

function ordered(rows, order) {
  const measure = MEASURES[order];
  return [...rows].sort(measure ? (a, b) => measure(b) - measure(a) : (a, b) => alphabetical(a.name, b.name));
}

const number = (count) => count.toLocaleString("en");
const reviews = (count) => `${number(count)} review${count === 1 ? "" : "s"}`;

function points(fraction) {
  const value = 100 * fraction;
  if (value < 1e-9) return "0";
  if (value < 0.05) return "<0.1";
  if (value >= 99.5 && value < 100 - 1e-9) return ">99";
  return value.toFixed(value < 9.95 ? 1 : 0);
}
const percent = (fraction) => `${points(fraction)}%`;
const range = ({ low, high }) => `${points(low)}–${percent(high)}`;

// Strings become text nodes, never markup: reviews can hold anything.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat().filter(Boolean));
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

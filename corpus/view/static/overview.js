import { api, formatName, h, languageName, later, link, note, number } from "./parts.js";

const short = (value) => value.toLocaleString("en", { notation: "compact" });
const PLOTS = [
  ["languages", "Documents by language", languageName],
  ["formats", "Documents by format", formatName],
  ["lengths", "Documents by length, in words", (least) => `${short(least)} to ${short(10 * least)}`],
  ["content", "Words by kind of content", (name) => name.replace("_", " ")],
  ["labels", "Entities", String, (label) => link("search", { query: `entity:${label}`, attribute: "word" })],
  ["nouns", "Commonest nouns", String, (lemma) => link("search", { query: `lemma:${lemma}` })],
];

function bars(rows, label, target) {
  const most = Math.max(...rows.map(([, value]) => value));
  if (!(most > 0)) return note("None in this dataset.");
  return rows.map(([key, value]) =>
    h(target ? "a.bar" : "div.bar", { href: target?.(key) },
      h("span.label", {}, label(key)),
      h("span.track", {}, h("span.fill", { style: { width: `${(100 * value) / most}%` } })),
      h("span.figure", {}, number(value))));
}

export async function overview(_, totals) {
  const tile = (value, label, view) => h("a.tile", { href: link(view) }, h("b", {}, number(value)), label);
  const { documents, pages, tokens, review, failed, skipped } = await totals;
  return h("div.page", {},
    h("div.tiles", {},
      tile(documents - failed - skipped, "documents read", "documents"),
      tile(pages, "pages", "documents"),
      tile(tokens, "tokens", "search"),
      tile(review, "fields to review", "review"),
      tile(failed, skipped ? `failed, and ${number(skipped)} skipped` : "failed", "failures")),
    h("div.plots", {}, PLOTS.map(([name, title, label, target]) =>
      h("section.card", {}, h("h2", {}, title),
        later("div", api("plot", { name }).then((rows) => bars(rows, label, target)))))));
}

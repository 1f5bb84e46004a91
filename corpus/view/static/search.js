import { api, counted, fileName, growing, h, later, link, note, number, placeOf } from "./parts.js";

const ATTRIBUTES = ["word", "lemma", "pos", "tag", "dep", "entity", "source"];
const EXAMPLES = [
  ["harbour*", "a word in any case; * is any letters"],
  ["lemma:sell", "any form of a word"],
  ["pos:ADJ lemma:report", "a sequence"],
  ["entity:ORG", "a whole entity"],
  ['[lemma="pay"] []{0,5} entity:MONEY', "CQL, with regular expressions and gaps"],
];

async function concordance(values) {
  const body = h("div.hits"), summary = h("p.summary", { role: "status" });
  const more = await growing(body, async (offset) => {
    const { hits, total, documents, tokens } = await api("search", { ...values, offset });
    summary.textContent = `${counted(total, "hit")} in ${counted(documents, "document")}, of ${counted(tokens, "token")}`;
    const rows = hits.map((hit) =>
      h("a.line", { href: link("document", placeOf(hit)), title: hit.source, "data-row": "" },
        h("span.where", {}, h("span", {}, fileName(hit.source)), hit.page && h("small", {}, `p. ${hit.page}`)),
        h("span.left", {}, h("span", {}, hit.left)), h("span.right", {}, h("mark", {}, hit.match), hit.right)));
    return { rows, total };
  });
  return [summary, body, more];
}

async function frequencies(values) {
  const rows = await api("count", values);
  const head = h("tr", {}, h("th", {}, values.attribute), ["Count", "Documents", "Per million"].map((text) => h("th.figure", {}, text)));
  const lines = rows.map(([value, ...figures]) => h("tr", {}, h("td", {}, value), figures.map((own) => h("td.figure", {}, number(own)))));
  return rows.length ? h("table.list", {}, h("thead", {}, head), h("tbody", {}, lines)) : note("Nothing matches.");
}

export function search(values) {
  const field = (name, label) => h(`input.${name}`, { name, type: "search", value: values[name], placeholder: label, "aria-label": label, spellcheck: "false" });
  const form = h("form.controls", {
    submit(event) {
      event.preventDefault();
      location.hash = link("search", Object.fromEntries(new FormData(form)));
    },
  },
    field("query", "A word, lemma:WORD, pos:TAG, entity:LABEL, or CQL"), field("text", "In path"), field("language", "Language"),
    h("select", { name: "attribute", "aria-label": "Show", change: () => form.requestSubmit() },
      h("option", { value: "" }, "Concordance"),
      ATTRIBUTES.map((name) => h("option", { value: name, selected: name === values.attribute }, `Count by ${name}`))),
    h("button.primary", {}, "Search"));
  if (values.attribute) return h("div.page", {}, form, later("div.card", frequencies({ query: " ", ...values })));
  if (values.query) return h("div.page.wide", {}, form, later("div.card", concordance(values)));
  requestAnimationFrame(() => form.query.focus());
  const examples = EXAMPLES.map(([query, meaning]) => [h("dt", {}, h("a", { href: link("search", { query }) }, h("code", {}, query))), h("dd", {}, meaning)]);
  return h("div.page", {}, form, h("dl.card.examples", {}, examples));
}

import { api, fileName, formatName, growing, h, languageName, later, link, note, number } from "./parts.js";

// The folder of a source, without what all sources have in common.
function folderOf(source, { first, last }) {
  let shared = 0;
  while (shared < first.length && first[shared] === last[shared]) shared++;
  return source.slice(first.lastIndexOf("/", shared - 1) + 1, source.lastIndexOf("/") + 1);
}

async function table(headings, values, totals, cells, nothing) {
  const body = h("tbody"), bounds = await totals;
  const more = await growing(body, async (offset) => {
    const found = await api("documents", { ...values, offset });
    const name = ({ source }) =>
      h("a", { href: link("document", { source }), "data-row": "" }, h("small", {}, folderOf(source, bounds)), fileName(source));
    return { total: found[0]?.total, rows: found.map((own) => h("tr", {}, h("td", {}, name(own)), cells(own))) };
  });
  const head = h("thead", {}, h("tr", {}, headings.map((text) => h(/Pages|Tokens/.test(text) ? "th.figure" : "th", {}, text))));
  return body.children.length ? [h("table.list", {}, head, body), more] : note(nothing);
}

export function documents({ text }, totals) {
  const cells = (own) => [
    h("td", {}, formatName(own.mime)), h("td", {}, languageName(own.language)),
    h("td.figure", {}, own.pages && number(own.pages)), h("td.figure", {}, number(own.token_count)),
  ];
  const listed = (text) => later("div.card",
    table(["Document", "Format", "Language", "Pages", "Tokens"], { text }, totals, cells, "No document has this in its path."));
  let shown = listed(text);
  const filter = h("input", {
    type: "search", value: text, placeholder: "Filter by path", "aria-label": "Filter by path",
    input() {
      history.replaceState(null, "", link("documents", { text: filter.value }));
      shown.replaceWith((shown = listed(filter.value)));
    },
  });
  return h("div.page", {}, h("div.controls", {}, filter), shown);
}

export function failures(_, totals) {
  const cells = (own) => [h("td", {}, h(own.status === "failed" ? "span.badge.bad" : "span.badge", {}, own.kind)), h("td", {}, own.message)];
  return h("div.page", {},
    later("div.card", table(["Document", "Cause", "What happened"], { trouble: true }, totals, cells, "Nothing failed, and nothing was skipped.")));
}

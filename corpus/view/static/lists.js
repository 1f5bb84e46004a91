// The list of documents, and the list of failures.

import { fetchJson, fileName, formatName, formatNumber, h, languageName, link, note, paginate, renderWhenReady } from "./parts.js";

// Return the folder of a source, without the prefix that all sources share. `first` and `last` are the first and the
// last source in sorted order.
function relativeFolder(source, { first, last }) {
  let prefixLength = 0;
  while (prefixLength < first.length && first[prefixLength] === last[prefixLength]) prefixLength++;
  return source.slice(first.lastIndexOf("/", prefixLength - 1) + 1, source.lastIndexOf("/") + 1);
}

async function renderTable(headings, params, totalsPromise, renderCells, emptyMessage) {
  const body = h("tbody"), totals = await totalsPromise;
  const moreButton = await paginate(body, async (offset) => {
    const records = await fetchJson("documents", { ...params, offset });
    const renderLink = ({ source }) =>
      h("a", { href: link("document", { source }), "data-row": "" }, h("small", {}, relativeFolder(source, totals)), fileName(source));
    return { total: records[0]?.total, rows: records.map((record) => h("tr", {}, h("td", {}, renderLink(record)), renderCells(record))) };
  });
  const head = h("thead", {}, h("tr", {}, headings.map((text) => h(/Pages|Tokens/.test(text) ? "th.numeric" : "th", {}, text))));
  return body.children.length ? [h("table.list", {}, head, body), moreButton] : note(emptyMessage);
}

export function renderDocumentList({ text }, totalsPromise) {
  const renderCells = (record) => [
    h("td", {}, formatName(record.mime)), h("td", {}, languageName(record.language)),
    h("td.numeric", {}, record.pages === null ? null : formatNumber(record.pages)), h("td.numeric", {}, formatNumber(record.token_count)),
  ];
  const renderList = (text) => renderWhenReady("div.card",
    renderTable(["Document", "Format", "Language", "Pages", "Tokens"], { text }, totalsPromise, renderCells, "No document has this in its path."));
  let list = renderList(text);
  const filter = h("input", {
    type: "search", value: text, placeholder: "Filter by path", "aria-label": "Filter by path",
    input() {
      history.replaceState(null, "", link("documents", { text: filter.value }));
      const filtered = renderList(filter.value);
      list.replaceWith(filtered);
      list = filtered;
    },
  });
  return h("div.page", {}, h("div.controls", {}, filter), list);
}

export function renderFailures(_, totalsPromise) {
  const renderCells = (record) => [
    h("td", {}, h(record.status === "failed" ? "span.badge.bad" : "span.badge", {}, record.kind)), h("td", {}, record.message),
  ];
  return h("div.page", {}, renderWhenReady("div.card",
    renderTable(["Document", "Cause", "What happened"], { unsuccessful: true }, totalsPromise, renderCells, "Nothing failed, and nothing was skipped.")));
}

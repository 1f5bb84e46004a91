// The entry point. It shows the view that the URL's fragment names, and handles the keyboard shortcuts.

import { renderDocument, renderReview } from "./document.js";
import { renderDocumentList, renderFailures } from "./lists.js";
import { renderOverview } from "./overview.js";
import { errorNote, fetchJson, formatNumber, h } from "./parts.js";
import { renderSearch } from "./search.js";

const VIEWS = new Map(Object.entries({
  overview: renderOverview, documents: renderDocumentList, search: renderSearch, review: renderReview,
  failures: renderFailures, document: renderDocument,
}));
const find = (selector) => document.querySelector(selector), tabs = [...document.querySelectorAll("nav a")];
let totalsPromise, latestParams;

async function route() {
  const [name, query] = location.hash.slice(1).split("?"), view = VIEWS.has(name) ? name : "overview";
  // The totals are fetched again, because a run may be adding rows.
  if (!totalsPromise || (view !== "document" && view !== "search")) totalsPromise = fetchJson("totals");
  totalsPromise.then(({ name, review, failed }) => {
    document.title = `${name} · Corpus`;
    find("#name").textContent = name;
    find("#review-count").textContent = review ? formatNumber(review) : "";
    find("#failure-count").textContent = failed ? formatNumber(failed) : "";
  }, () => {});
  for (const tab of tabs) tab.ariaCurrent = tab.hash.startsWith(`#${view}`) ? "page" : null;
  const params = Object.fromEntries(new URLSearchParams(query));
  latestParams = params;
  const content = await Promise.resolve(VIEWS.get(view)(params, totalsPromise)).catch((error) => h("div.page", {}, errorNote(error)));
  if (params === latestParams) find("main").replaceChildren(content);
}

function moveFocus(step) {
  const rows = [...document.querySelectorAll("[data-row]")];
  const focused = rows.findIndex((row) => row === document.activeElement);
  rows[(focused < 0 ? rows.findIndex((row) => row.ariaCurrent) : focused) + step]?.focus();
}

function focusSearch() {
  const input = find("input[type=search]");
  if (input) input.focus();
  else find('nav a[href="#search"]').click();
}

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || find("#help").open) return;
  if (target.matches("input, select")) {
    if (key === "Escape") {
      event.preventDefault();
      target.blur();
    }
    return;
  }
  const button = find(`[data-key="${CSS.escape(key)}"]`) ?? (/^[1-5]$/.test(key) ? tabs[key - 1] : null);
  if (button) button.click();
  else if (key === "j" || key === "k") moveFocus(key === "j" ? 1 : -1);
  else if (key === "/") focusSearch();
  else if (key === "?") find("#help").showModal();
  else return;
  event.preventDefault();
});
find("#help-button").addEventListener("click", () => find("#help").showModal());
addEventListener("hashchange", route);
route();

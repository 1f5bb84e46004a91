// Shows the view that the address names, and takes the keys.

import { documentView, review } from "./document.js";
import { documents, failures } from "./lists.js";
import { overview } from "./overview.js";
import { api, h, number, trouble } from "./parts.js";
import { search } from "./search.js";

const VIEWS = new Map(Object.entries({ overview, documents, search, review, failures, document: documentView }));
const one = (selector) => document.querySelector(selector), tabs = [...document.querySelectorAll("nav a")];
let totals, latest;

async function route() {
  const [name, query] = location.hash.slice(1).split("?"), view = VIEWS.has(name) ? name : "overview";
  if (!totals || (view !== "document" && view !== "search")) totals = api("totals"); // a run may be adding rows
  totals.then(({ name, review, failed }) => {
    document.title = `${(one("#name").textContent = name)} · Corpus`;
    one("#review-count").textContent = review ? number(review) : "";
    one("#failure-count").textContent = failed ? number(failed) : "";
  }, () => {});
  for (const tab of tabs) tab.ariaCurrent = tab.hash.startsWith(`#${view}`) ? "page" : null;
  const values = (latest = Object.fromEntries(new URLSearchParams(query)));
  const made = await Promise.resolve(VIEWS.get(view)(values, totals)).catch((error) => h("div.page", {}, trouble(error)));
  if (values === latest) one("main").replaceChildren(made);
}

function moveRow(by) {
  const rows = [...document.querySelectorAll("[data-row]")];
  const at = rows.findIndex((row) => row === document.activeElement);
  rows[(at < 0 ? rows.findIndex((row) => row.ariaCurrent) : at) + by]?.focus();
}

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || one("#help").open) return;
  if (target.matches("input, select")) return key === "Escape" && target.blur(event.preventDefault());
  const button = one(`[data-key="${CSS.escape(key)}"]`) ?? (/^[1-5]$/.test(key) && tabs[key - 1]);
  if (button) button.click();
  else if (key === "j" || key === "k") moveRow(key === "j" ? 1 : -1);
  else if (key === "/") one("input[type=search]") ? one("input[type=search]").focus() : tabs[2].click();
  else if (key === "?") one("#help").showModal();
  else return;
  event.preventDefault();
});
one("#help-button").addEventListener("click", () => one("#help").showModal());
addEventListener("hashchange", route);
route();

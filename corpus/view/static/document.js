// The view of one document, and the view of the fields to review.

import { renderPageImage, renderPageText } from "./page.js";
import { errorNote, fetchJson, fileName, formatCount, formatName, h, languageName, link, note, paginate, toPosition } from "./parts.js";

const LAYERS = ["blocks", "entities", "values", "tables", "fields"];
const hiddenLayers = new Set(["blocks"]);

function renderLayerButton(name, root) {
  function update() {
    root.classList.toggle(`show-${name}`, !hiddenLayers.has(name));
    button.setAttribute("aria-pressed", !hiddenLayers.has(name));
  }
  function toggle() {
    if (hiddenLayers.has(name)) hiddenLayers.delete(name);
    else hiddenLayers.add(name);
    update();
  }
  const button = h(`button.layer.${name}`, { type: "button", "data-key": name[0], click: toggle }, name);
  update();
  return button;
}

// Highlight the item under the pointer in both panes. A click scrolls the other pane to the same item.
function linkPanes(root) {
  const findSameId = (target) =>
    (target.closest("[data-id]")?.dataset.id.split(" ") ?? []).flatMap((id) => [...root.querySelectorAll(`[data-id~="${id}"]`)]);
  root.addEventListener("pointerover", ({ target }) => {
    root.querySelectorAll(".hovered").forEach((element) => element.classList.remove("hovered"));
    findSameId(target).forEach((element) => element.classList.add("hovered"));
  });
  root.addEventListener("click", ({ target }) =>
    findSameId(target).find((element) => element.closest(".pane") !== target.closest(".pane"))?.scrollIntoView({ block: "center", behavior: "smooth" }));
}

function renderField(field, href, click) {
  return h(field.review ? "a.field.review" : "a.field", { href, click, "data-row": "" },
    h("small", {}, field.name + (field.item ? ` ${field.item + 1}` : "")), h("b", {}, field.value),
    field.review ? h("span.reason", {}, field.reason) : null);
}

// Create the two panes that show a page's image and its text. `params` names the document and the first position to
// show, which is a page or a span in a block. `onNavigate` is called with each later position.
async function createReader(params, onNavigate) {
  const { source } = params, summary = await fetchJson("document", { source });
  const imagePane = h("div.pane.image", { hidden: !summary.has_boxes }), textPane = h("article.pane.text", { lang: summary.language });
  const pageInput = h("input", { type: "number", min: 1, max: summary.page_count, "aria-label": "Page", change: () => goToPage(pageInput.valueAsNumber) });
  const renderPageButton = (step, key, label, symbol) =>
    h("button", { type: "button", "data-key": key, "aria-label": label, click: () => goToPage(pageInput.valueAsNumber + step) }, symbol);
  const root = h("section.reader");
  let latestPosition; // A response for any earlier position is ignored.

  async function show(position) {
    latestPosition = position;
    const page = await fetchJson("page", { ...position, source });
    if (position !== latestPosition) return;
    const scrollToPosition = (pane) =>
      (pane.querySelector(".hit") ?? pane.querySelector(`[data-id="${position.block}"]`))?.scrollIntoView({ block: "center" });
    pageInput.value = page.number;
    textPane.replaceChildren(...renderPageText(page));
    textPane.scrollTop = 0;
    requestAnimationFrame(() => scrollToPosition(textPane));
    if (!summary.has_boxes) return;
    renderPageImage(source, page).catch((error) => note(`${error.message} Its text is still here.`)).then((image) => {
      if (position !== latestPosition) return;
      imagePane.replaceChildren(image);
      imagePane.scrollTop = 0;
      scrollToPosition(imagePane);
    });
  }

  function goTo(position) {
    onNavigate(position);
    if (position.page) pageInput.value = position.page;
    show(position).catch((error) => textPane.replaceChildren(errorNote(error)));
  }

  function goToPage(page) {
    if (page >= 1 && page <= summary.page_count) goTo({ page });
  }

  const details = [
    summary.title ? fileName(source) : null, formatName(summary.mime), languageName(summary.language),
    summary.token_count ? formatCount(summary.token_count, "token") : null,
  ];
  root.append(
    h("header", {},
      h("div.document-title", {}, h("h1", { title: source }, summary.title ?? fileName(source)), h("small", {}, details.filter(Boolean).join(" · "))),
      h("div.layers", { role: "group", "aria-label": "Layers" }, LAYERS.map((name) => renderLayerButton(name, root))),
      h("div.pager", {},
        renderPageButton(-1, "ArrowLeft", "Previous page", "‹"),
        summary.has_pages ? "Page" : "Part", pageInput, `of ${summary.page_count}`,
        renderPageButton(1, "ArrowRight", "Next page", "›"))),
    h("div.panes", {}, imagePane, textPane));
  linkPanes(root);
  if (summary.error) textPane.append(errorNote(summary.error));
  else await show(params);
  return { root, summary, goTo };
}

export async function renderDocument(params) {
  const toUrl = (position) => link("document", { ...position, source: params.source });
  const { root, summary, goTo } = await createReader(params, (position) => history.replaceState(null, "", toUrl(position)));
  const makeClickHandler = (position) => (event) => {
    event.preventDefault();
    goTo(position);
  };
  const renderSection = (title, rows) => (rows.length > 0 ? [h("h2", {}, title), rows] : null);
  const sidebar = h("aside", {},
    renderSection("Authors", summary.authors.map((name) => h("p", {}, name))),
    renderSection("Fields", summary.fields.map((field) => renderField(field, toUrl(toPosition(field)), makeClickHandler(toPosition(field))))),
    renderSection("Contents", summary.outline.map(({ block, text, level }) =>
      h("a.outline-entry", { href: toUrl({ block }), click: makeClickHandler({ block }), "data-row": "", "data-level": level }, text))),
    renderSection("Warnings", summary.warnings.map(({ message }) => h("p.reason", {}, message))));
  return h("div.workspace", {}, sidebar.children.length > 0 ? sidebar : null, root);
}

export async function renderReview() {
  const fieldList = h("div"), preview = h("div.preview");
  let selectedRow, openReader;
  async function select(row, field) {
    if (row === selectedRow) return;
    selectedRow?.removeAttribute("aria-current");
    selectedRow = row;
    row.setAttribute("aria-current", true);
    if (openReader?.summary.source === field.source) return openReader.goTo(toPosition(field));
    openReader = null;
    const reader = await createReader(toPosition(field), () => {}).catch((error) => ({ root: errorNote(error) }));
    if (row !== selectedRow) return;
    preview.replaceChildren(reader.root);
    openReader = reader.summary ? reader : null;
  }
  const moreButton = await paginate(fieldList, async (offset) => {
    const fields = await fetchJson("review", { offset });
    const rows = fields.map((field) => {
      const row = renderField(field, link("document", toPosition(field)), (event) => {
        if (!event.detail) return; // The Enter key follows the link, whereas a mouse click only selects the field.
        event.preventDefault();
        select(row, field);
      });
      row.addEventListener("focus", () => select(row, field));
      row.append(h("small.file", {}, fileName(field.source) + (field.page ? `, p. ${field.page}` : "")));
      return row;
    });
    return { rows, total: fields[0]?.total };
  });
  if (!fieldList.children.length) return h("div.page", {}, h("div.card", {}, note("No field needs a review. To extract fields, run with --config legal.")));
  requestAnimationFrame(() => fieldList.firstChild.focus());
  return h("div.workspace", {}, h("aside", {}, h("h2", {}, "To review"), fieldList, moreButton), preview);
}

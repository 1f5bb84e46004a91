import { api, counted, fileName, formatName, growing, h, languageName, link, note, placeOf, trouble } from "./parts.js";
import { pictureOf, textOf } from "./sheet.js";

const LAYERS = ["blocks", "entities", "values", "tables", "fields"];
const hidden = new Set(["blocks"]);

function layerSwitch(name, root) {
  const show = () => {
    root.classList.toggle(`show-${name}`, !hidden.has(name));
    button.setAttribute("aria-pressed", !hidden.has(name));
  };
  const button = h(`button.layer.${name}`, { type: "button", "data-key": name[0], click: () => show(hidden.delete(name) || hidden.add(name)) }, name);
  show();
  return button;
}

// What the pointer is on lights up on both sides, and a click brings the other side to it.
function connect(root) {
  const twins = (target) => (target.closest("[data-id]")?.dataset.id.split(" ") ?? []).flatMap((id) => [...root.querySelectorAll(`[data-id~="${id}"]`)]);
  root.addEventListener("pointerover", ({ target }) => {
    root.querySelectorAll(".lit").forEach((own) => own.classList.remove("lit"));
    twins(target).forEach((own) => own.classList.add("lit"));
  });
  root.addEventListener("click", ({ target }) =>
    twins(target).find((own) => own.closest(".pane") !== target.closest(".pane"))?.scrollIntoView({ block: "center", behavior: "smooth" }));
}

function fieldRow(field, href, click) {
  return h(field.review ? "a.field.review" : "a.field", { href, click, "data-row": "" },
    h("small", {}, field.name + (field.item ? ` ${field.item + 1}` : "")), h("b", {}, field.value), field.review && h("span.reason", {}, field.reason));
}

// The page and its text. `values` names the document, and a sheet or a place in it; `moved` hears of each other one.
async function reader(values, moved) {
  const { source } = values, about = await api("document", { source });
  const picture = h("div.pane.picture", { hidden: !about.has_boxes }), text = h("article.pane.text", { lang: about.language });
  const page = h("input", { type: "number", min: 1, max: about.sheets, "aria-label": "Page", change: () => turn(page.valueAsNumber) });
  const step = (by, key, label, sign) => h("button", { type: "button", "data-key": key, "aria-label": label, click: () => turn(page.valueAsNumber + by) }, sign);
  const turn = (sheet) => sheet >= 1 && sheet <= about.sheets && go({ sheet });
  const root = h("section.reader");
  let latest;

  async function show(place) {
    const own = (latest = place), sheet = await api("sheet", { ...place, source });
    if (own !== latest) return;
    const reveal = (pane) => (pane.querySelector(".hit") ?? pane.querySelector(`[data-id="${place.block}"]`))?.scrollIntoView({ block: "center" });
    page.value = sheet.sheet;
    text.replaceChildren(...textOf(sheet));
    text.scrollTop = 0;
    requestAnimationFrame(() => reveal(text));
    if (about.has_boxes) pictureOf(source, sheet).catch((error) => note(`${error.message} Its text is still here.`)).then((made) => {
      if (own !== latest) return;
      picture.replaceChildren(made);
      picture.scrollTop = 0;
      reveal(picture);
    });
  }

  function go(place) {
    moved(place);
    if (place.sheet) page.value = place.sheet;
    show(place).catch((error) => text.replaceChildren(trouble(error)));
  }

  const facts = [about.title && fileName(source), formatName(about.mime), languageName(about.language), about.token_count && counted(about.token_count, "token")];
  root.append(
    h("header", {},
      h("div.about", {}, h("h1", { title: source }, about.title ?? fileName(source)), h("small", {}, facts.filter(Boolean).join(" · "))),
      h("div.layers", { role: "group", "aria-label": "Layers" }, LAYERS.map((name) => layerSwitch(name, root))),
      h("div.pager", {}, step(-1, "ArrowLeft", "Previous page", "‹"), about.has_pages ? "Page" : "Part", page, `of ${about.sheets}`, step(1, "ArrowRight", "Next page", "›"))),
    h("div.panes", {}, picture, text));
  connect(root);
  if (about.error) text.append(trouble(about.error));
  else await show(values);
  return { root, about, go };
}

export async function documentView(values) {
  const address = (place) => link("document", { ...place, source: values.source });
  const { root, about, go } = await reader(values, (place) => history.replaceState(null, "", address(place)));
  const to = (place) => (event) => go(place, event.preventDefault());
  const part = (title, rows) => rows.length > 0 && [h("h2", {}, title), rows];
  const aside = h("aside", {},
    part("Authors", about.authors.map((name) => h("p", {}, name))),
    part("Fields", about.fields.map((field) => fieldRow(field, address(placeOf(field)), to(placeOf(field))))),
    part("Contents", about.outline.map(({ block, text, level }) =>
      h("a.entry", { href: address({ block }), click: to({ block }), "data-row": "", "data-level": level }, text))),
    part("Warnings", about.warnings.map(({ message }) => h("p.reason", {}, message))));
  return h("div.desk", {}, aside.children.length > 0 && aside, root);
}

export async function review() {
  const queue = h("div"), holder = h("div.holder");
  let current, open;
  async function choose(row, field) {
    if (row === current) return;
    current?.removeAttribute("aria-current");
    (current = row).setAttribute("aria-current", true);
    if (open?.about.source === field.source) return open.go(placeOf(field));
    open = null;
    const made = await reader(placeOf(field), () => {}).catch((error) => ({ root: trouble(error) }));
    if (row !== current) return;
    holder.replaceChildren(made.root);
    open = made.about && made;
  }
  const more = await growing(queue, async (offset) => {
    const fields = await api("review", { offset });
    const rows = fields.map((field) => {
      const row = fieldRow(field, link("document", placeOf(field)), (event) => event.detail && choose(row, field, event.preventDefault()));
      row.addEventListener("focus", () => choose(row, field));
      row.append(h("small.file", {}, fileName(field.source) + (field.page ? `, p. ${field.page}` : "")));
      return row;
    });
    return { rows, total: fields[0]?.total };
  });
  if (!queue.children.length) return h("div.page", {}, h("div.card", {}, note("No field needs a review. A run with --config legal fills fields.")));
  requestAnimationFrame(() => queue.firstChild.focus());
  return h("div.desk", {}, h("aside", {}, h("h2", {}, "To review"), queue, more), holder);
}

// What every view is built from. Text only ever becomes a text node, so a document cannot bring markup.

export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const isDrawn = tag === "svg" || tag === "rect";
  const element = isDrawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value !== null && value !== undefined && value !== false) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) element.append(child);
  return element;
}

function query(values) {
  return new URLSearchParams(Object.entries(values).filter(([, value]) => value || value === 0));
}

export async function fetched(path, values = {}) {
  // A page opened with a password in its address may not pass that on to fetch.
  const response = await fetch(new URL(`api/${path}?${query(values)}`, location.origin + location.pathname));
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw new Error(typeof detail === "string" ? detail : `The server answered ${response.status}.`);
}

export const api = async (path, values) => (await fetched(path, values)).json();
export const link = (view, values = {}) => `#${view}?${query(values)}`;
export const number = (value) => (value ?? 0).toLocaleString("en");
export const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const fileName = (source) => source.slice(source.lastIndexOf("/") + 1);
export const note = (text) => h("p.note", {}, text);
export const trouble = (error) => h("p.note.bad", { role: "alert" }, error.message);
export const placeOf = ({ source, block, start, end }) => ({ source, block, start, end });

// A holder that is filled when `content` is ready.
export function later(selector, content) {
  const holder = h(selector, { "aria-busy": true });
  content.catch(trouble).then((made) => {
    holder.replaceChildren(...[made].flat().filter(Boolean));
    holder.removeAttribute("aria-busy");
  });
  return holder;
}

// A list that grows by `load(offset)`, which gives more rows and the number of them all.
export async function growing(holder, load) {
  const more = h("button.more", { type: "button", click: () => add().catch((error) => more.replaceWith(trouble(error))) });
  async function add() {
    more.disabled = true;
    const { rows, total } = await load(holder.children.length);
    holder.append(...rows);
    more.textContent = `Show more of ${number(total)}`;
    more.disabled = false;
    more.hidden = !rows.length || holder.children.length >= total;
  }
  await add();
  return more;
}

const FORMATS = {
  wordprocessingml: "DOCX", spreadsheetml: "XLSX", presentationml: "PPTX", "opendocument.text": "ODT",
  "opendocument.spreadsheet": "ODS", "opendocument.presentation": "ODP", "ms-excel": "XLS", plain: "Text",
  "tab-separated": "TSV", rfc822: "Mail", markdown: "Markdown", "octet-stream": "Unknown",
};

export function formatName(mime) {
  const known = Object.keys(FORMATS).find((part) => mime?.includes(part));
  return FORMATS[known] ?? (mime ?? "").replace(/.*\/(x-)?|\+.*/g, "").toUpperCase();
}

export function languageName(code) {
  return /^[a-z]{2,3}$/.test(code ?? "") ? new Intl.DisplayNames("en", { type: "language" }).of(code) : code;
}

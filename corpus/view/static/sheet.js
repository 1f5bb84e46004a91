// One page of a document, twice: as its picture and as its text. A thing has the same `data-id` in both.

import { counted, fetched, h, note } from "./parts.js";

const TAGS = { title: "h1", heading: "h2", code: "pre" };

function describe(mark) {
  if (mark.layer === "entities") return [mark.label, mark.id].filter(Boolean).join(" ");
  if (mark.layer === "values") return `${mark.kind}: ${mark.value} ${mark.unit ?? ""}${mark.ambiguous ? " (ambiguous)" : ""}`;
  if (mark.layer === "fields") return `${mark.name} = ${mark.value}${mark.review ? ` (review: ${mark.reason})` : ""}`;
  return "";
}

const describeCell = (cell) => cell.value && [cell.row_label, cell.period_end, `${cell.value} ${cell.unit ?? ""}`].filter(Boolean).join(" · ");
const classesOf = (mark) => `.${mark.layer}${mark.review ? ".review" : ""}`;

// Marks may overlap, so the text is cut wherever one starts or ends. Offsets count code points.
function marked(block) {
  const letters = Array.from(block.text), [from, to] = block.here ?? [0, letters.length];
  const marks = block.marks.map((mark, index) => ({ ...mark, key: `${block.number}m${index}` })).sort((a, b) => a.start - b.start);
  const cuts = [...new Set([0, from, to, letters.length, ...marks.flatMap((mark) => [mark.start, mark.end])])].sort((a, b) => a - b);
  let next = 0, open = [];
  return cuts.slice(1).map((end, index) => {
    const start = cuts[index], text = letters.slice(start, end).join("");
    while (marks[next]?.start <= start) open.push(marks[next++]);
    open = open.filter((mark) => mark.end > start);
    const classes = open.map(classesOf).join("") + (start < from || start >= to ? ".elsewhere" : "");
    const about = { "data-id": open.map((mark) => mark.key).join(" ") || null, title: open.map(describe).filter(Boolean).join("\n") || null };
    return classes ? h(`span${classes}`, about, text) : text;
  });
}

function tableOf(block) {
  const rows = [], first = block.cells[0].row;
  block.cells.forEach((cell, index) => {
    while (rows.length <= cell.row - first) rows.push(h("tr"));
    const about = { rowspan: cell.row_span, colspan: cell.column_span, title: describeCell(cell), "data-id": `${block.number}c${index}` };
    rows[cell.row - first].append(h(cell.is_header ? "th" : cell.value ? "td.figure.tables" : "td", about, cell.text));
  });
  return [h("table", {}, rows), block.more_cells > 0 && note(`${counted(block.more_cells, "more cell")}; corpus export has them all.`)];
}

export function textOf(sheet) {
  const blocks = sheet.blocks.filter((block) => block.text || block.cells.length).map((block) =>
    h(`${block.cells.length ? "div" : TAGS[block.kind] ?? "p"}.block.${block.kind}.in-${block.zone}`,
      { "data-id": block.number, "data-kind": block.kind.replace("_", " "), "data-level": block.level, dir: "auto" },
      block.cells.length ? tableOf(block) : marked(block)));
  return blocks.length ? blocks : [note("This page has no text.")];
}

// One frame for the lines of a block that stand under each other.
function frames(boxes) {
  const found = [];
  for (const box of boxes) {
    const last = found.at(-1);
    if (last && box[3] > last[3] - 20 && box[1] < last[3] + 20 && box[0] < last[2] + 30 && box[2] > last[0] - 30)
      last.splice(0, 4, Math.min(last[0], box[0]), Math.min(last[1], box[1]), Math.max(last[2], box[2]), Math.max(last[3], box[3]));
    else found.push([...box]);
  }
  return found;
}

function shapes(classes, boxes, id, margin) {
  return boxes.map(([left, top, right, bottom]) => h(`rect${classes}`, {
    x: left - margin, y: top - margin, width: right - left + 2 * margin, height: bottom - top + 2 * margin, rx: 1.5, "data-id": id,
  }));
}

export async function pictureOf(source, sheet) {
  const response = await fetched("picture", { source, page: sheet.sheet });
  const image = h("img", { src: URL.createObjectURL(await response.blob()), alt: `Page ${sheet.sheet}` });
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const drawn = sheet.blocks.map((block) => [
    shapes(".blocks", frames(block.boxes), block.number, 2.5),
    block.cells.map((cell, index) => shapes(cell.value ? ".tables" : ".tables.plain", frames(cell.boxes), `${block.number}c${index}`, 1)),
    block.marks.map((mark, index) => shapes(classesOf(mark), mark.boxes, `${block.number}m${index}`, mark.layer === "hit" ? 2 : 0.6)),
  ]);
  return h("div.paper", {}, image, h("svg", { viewBox: `0 0 ${response.headers.get("x-size")}`, "aria-hidden": true }, drawn));
}

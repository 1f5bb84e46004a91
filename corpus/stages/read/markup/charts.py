"""Reads the words and numbers of charts and SmartArt diagrams in Office Open XML."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta

from corpus.stages.read.markup.roles import parse_int
from corpus.stages.read.xml import Element, element_text, local_name

_DAY_ZERO = date(1899, 12, 30)
MAX_DAY = 2_958_465  # the last day of the year 9999
_FORMAT_LITERALS = re.compile(r'"[^"]*"|\[[^\]]*\]|\\.')


def read_chart(root: Element) -> str:
    """Return a chart's titles and labels, its categories, and each series: "May, June; Fish: 7, 9; Salt: 2, 3"."""
    parts = [" ".join(_iter_paragraphs(text)) for text in root.iter("{*}rich")]
    parts += [element_text(name) for name in root.iterfind(".//{*}title/{*}tx//{*}v")]
    previous_categories = None
    for series in root.iter("{*}ser", "{*}data"):  # Newer kinds of charts, such as waterfalls, have `data`.
        categories = _read_points(next(series.iterchildren("{*}cat", "{*}xVal", "{*}strDim"), None))
        values = _read_points(next(series.iterchildren("{*}val", "{*}yVal", "{*}numDim"), None))
        indices = sorted(categories | values)
        if categories and categories != previous_categories:
            parts.append(", ".join(categories.get(index, "–") for index in indices))
        previous_categories = categories
        name = " ".join(map(element_text, series.iterfind("{*}tx//{*}v")))
        points = ", ".join(values.get(index, "–") for index in indices) if values else ""
        parts.append(": ".join(filter(None, (name, points))))
    parts += [element_text(name) for name in root.iterfind(".//{*}series/{*}tx//{*}v")]
    return "; ".join(filter(None, parts))


def _read_points(data: Element | None) -> dict[int, str]:
    if data is None:
        return {}
    number_format = _FORMAT_LITERALS.sub("", data.findtext(".//{*}formatCode") or "").lower()
    is_numeric = local_name(data) == "numDim" or next(data.iter("{*}numCache", "{*}numLit"), None) is not None
    points: defaultdict[int, list[str]] = defaultdict(list)
    for point in data.iter("{*}pt"):
        text = element_text(point)
        points[parse_int(point.get("idx"), 0, 0)].append(_format_value(text, number_format) if is_numeric else text)
    return {index: " / ".join(reversed(texts)) for index, texts in points.items()}


def _format_value(text: str, number_format: str) -> str:
    try:
        value = float(text)
    except ValueError:
        return text
    if re.search("yy|d|mmm", number_format) and 0 < value <= MAX_DAY:
        return (_DAY_ZERO + timedelta(value)).isoformat()
    return f"{value * 100:.12g}%" if "%" in number_format else f"{value:.15g}"


def iter_diagram_items(root: Element) -> Iterator[tuple[int, str]]:
    """Yield the level and the text of each item of a diagram, in the order of its outline."""
    points = list(root.iter("{*}pt"))
    by_id = {point.get("modelId"): point for point in points}
    children, has_parent = defaultdict(list), set()
    for link in sorted(root.iter("{*}cxn"), key=lambda link: parse_int(link.get("srcOrd"), 0, 0)):
        if link.get("type", "parOf") == "parOf" and (child := by_id.get(link.get("destId"))) is not None:
            children[link.get("srcId")].append(child)
            has_parent.add(child)
    pending = [(0, point) for point in sorted(points, key=has_parent.__contains__)[::-1]]
    seen = set()
    while pending:
        level, point = pending.pop()
        if point not in seen:
            seen.add(point)
            if text := " ".join(_iter_paragraphs(point)).strip():
                yield max(level, 1), text
            pending += [(level + 1, child) for child in reversed(children[point.get("modelId")])]


def _iter_paragraphs(parent: Element) -> Iterator[str]:
    for paragraph in parent.iter("{*}p"):
        yield "".join(" " if local_name(part) == "br" else part.text or "" for part in paragraph.iter("{*}t", "{*}br"))

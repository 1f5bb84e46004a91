"""Figures and tables with their captions and notes."""

from training.layout.labels import Label
from training.layout.latex.drawings import draw_figure
from training.layout.latex.tables import draw_table
from training.layout.latex.writer import Writer, environment

_ROMAN_NUMERALS = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII")


def figure(writer: Writer) -> str:
    is_wide = writer.columns == 2 and writer.chance(0.35)
    drawing = draw_figure(writer, writer.width if is_wide else writer.column_width)
    if writer.chance(0.08):
        return _float(writer, "figure", _caption(writer, "figure") + drawing + _note(writer), is_wide)
    return _float(writer, "figure", drawing + _caption(writer, "figure"), is_wide)


def table(writer: Writer) -> str:
    is_wide = writer.columns == 2 and writer.chance(0.35)
    width = writer.width if is_wide else writer.column_width
    if width > 380 and writer.chance(0.12):
        halves = [environment("minipage", _captioned_table(writer, width / 2, 8), r"{.48\linewidth}") for _ in range(2)]
        return _float(writer, "table", r"\hfill".join(halves), is_wide)
    count = writer.pick(1, 1, 1, 1, 2)
    tables = [_captioned_table(writer, width, writer.pick(6, 10, 14, 28) // count) for _ in range(count)]
    return _float(writer, "table", r"\bigskip".join(tables), is_wide)


def wrapped(writer: Writer) -> str:
    """Return a figure or a table, and enough prose to flow around it."""
    width = writer.width * writer.random.uniform(0.38, 0.5)
    content = draw_figure(writer, width) + _caption(writer, "figure")
    if writer.chance(0.4):
        content = _captioned_table(writer, width, 6)
    box = environment("wrapfigure", rf"\pushink{{0 0 0}}\centering{content}\popink", f"{{r}}{{{width:.0f}pt}}")
    prose = "".join(rf"{writer.ink(Label.PARAGRAPH)}{writer.prose(5, 7)}\par" for _ in range(3))
    return r"\Needspace{190pt}" + box + prose


def _captioned_table(writer: Writer, width: float, max_rows: int) -> str:
    size = writer.habit("table size", "", r"\small", r"\small", r"\footnotesize")
    body = rf"{{\centering{size}{_float_font(writer)}{draw_table(writer, width, max_rows)}}}"
    caption = _caption(writer, "table") if writer.chance(0.93) else ""
    if writer.habit("caption is above", True, True, False):
        return caption + body + (_note(writer) if writer.chance(0.35) else "")
    return body + caption


def _float_font(writer: Writer) -> str:
    return writer.habit("float font", "", r"\sffamily" if writer.family.is_colourful else "")


def _caption(writer: Writer, kind: str) -> str:
    name = writer.habit(f"{kind} name", writer.text.label(f"{kind}_labels"))
    if kind == "figure" and writer.text.language == "en":
        name = writer.habit("English figure name", "Figure", "Figure", "Fig.", name)
    count = writer.count(kind)
    number = f"{writer.habit('chapter', 2, 3, 7)}.{count}" if writer.family.genre == "book" else str(count)
    if writer.habit("caption capitals", False, False, False, True):
        name, number = name.upper(), _ROMAN_NUMERALS[count % len(_ROMAN_NUMERALS)] if kind == "table" else number
    font = writer.habit("caption label font", "", "", r"\bfseries ", r"\bfseries ", r"\bfseries ", r"\scshape ")
    separator = writer.habit("caption separator", ": ", ": ", ". ", ". ", r"\quad ", " -- ", " $|$ ")
    size = writer.habit("caption size", "", r"\small", r"\small", r"\footnotesize", r"\small\itshape")
    alignment = writer.habit("caption alignment", r"\centreifshort", r"\centreifshort", "")
    ink = writer.ink(Label.CAPTION)
    content = writer.pick(writer.heading(3, 10), writer.sentence(), writer.prose(1, 3), writer.prose(2, 5))
    if kind == "table" and writer.habit("table label has its line", False, False, False, True):
        separator, content = r"\endgraf ", writer.sentence(4, 18)
        alignment = writer.habit("two-line caption", "", r"\centering\scshape")
    elif writer.habit("caption title", False, False, False, True):
        content = rf"\textbf{{{writer.heading(2, 8)}.}} {content}"
    label = writer.tinted(f"{{{font}{name} {number}}}", writer.accent or writer.colour)
    start = rf"\par\vskip5pt{{\leftskip=0pt \rightskip=0pt \parfillskip=0pt plus 1fil {size}{_float_font(writer)}"
    return rf"{start}{alignment}{{{ink}{label}{separator}{content}}}\par}}\vskip5pt "


def _note(writer: Writer) -> str:
    leads = (f"{writer.text.label('source_notes')}: ", r"\textit{Note.} ", "$^a$ ", "$^{*}p < 0.05$; ", "")
    notes = [
        writer.ink(Label.FOOTNOTE) + writer.pick(*leads) + writer.sentence(4) for _ in range(writer.pick(1, 1, 2, 3))
    ]
    return rf"\vskip3pt{{\raggedright\fontpoints{{{max(writer.size - 2.5, 6)}}}" + r"\par".join(notes) + r"\par}"


def _float(writer: Writer, kind: str, content: str, is_wide: bool) -> str:
    content = rf"\pushink{{0 0 0}}\linespread{{1}}\normalsize\centering{content}\par\popink"
    if writer.columns == 3:
        return r"\par\bigskip\noindent" + environment("minipage", content, r"{\linewidth}") + r"\par\bigskip"
    if is_wide:
        return environment(kind + "*", content, "[!t]")
    return environment(kind, content, writer.pick("[!tb]", "[!tb]", "[!htb]", "[!htb]", "[!bt]"))

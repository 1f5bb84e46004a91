"""Slides in the manner of Beamer's themes. Beamer itself is slow, and its colours would be read as labels."""

from training.layout.labels import Label
from training.layout.latex import blocks
from training.layout.latex.drawings import draw_figure
from training.layout.latex.tables import draw_table
from training.layout.latex.writer import WHITE, Writer, escape, lighten, to_rgb


def write_slides(writer: Writer, count: int) -> list[str]:
    author, title = escape(writer.text.name()), writer.heading(2, 5)
    slides = []
    for index in range(count):
        if not index and writer.chance(0.4):
            lines = "".join(rf"\bigskip{writer.ink(Label.PARAGRAPH)}{line}\par" for line in (author, writer.address()))
            top, body = "", rf"{{\centering{{\Large{writer.ink(Label.TITLE, writer.accent)}{title}\par}}{lines}}}"
        else:
            top, body = _slide_title(writer), _slide_body(writer)
        furniture = rf"\AddToHookNext{{shipout/background}}{{{top}{_footer(writer, author, title)}}}"
        slides.append(rf"{furniture}\vbox to\textheight{{\vss{body}\par\vss\vss}}\newpage")
    return slides


def _bar(writer: Writer, bottom: int, height: int, colour: int) -> str:
    return rf"\put(0,-{bottom}){{\pdfliteral{{q {to_rgb(colour)} rg 0 0 {writer.paper[0]} {height} re f Q}}}}"


def _slide_title(writer: Writer) -> str:
    fill = writer.habit("title bar", WHITE, writer.accent, lighten(writer.accent))
    ink = writer.ink(Label.HEADING, WHITE if fill == writer.accent else writer.accent)
    font = writer.habit("slide title font", r"\Large", r"\large\bfseries")
    bar = "" if fill == WHITE else _bar(writer, 30, 30, fill)
    return rf"{bar}\placeat{{10}}{{20}}{{{font}{ink}{writer.heading(1, 5)}}}"


def _footer(writer: Writer, author: str, title: str) -> str:
    (width, height), has_bar = writer.paper, writer.habit("footer bar", True, False)
    words = rf"{author}\hfill {title}\hfill" if has_bar else r"\hfill"
    ink = writer.ink(Label.FURNITURE, WHITE if has_bar else 0x606060)
    line = rf"\hbox to {width - 20}pt{{\tiny{ink}{words}\thepage\ / 48}}"
    return (_bar(writer, height, 10, writer.accent) if has_bar else "") + rf"\placeat{{10}}{{{height - 3}}}{{{line}}}"


def _slide_body(writer: Writer) -> str:
    kind = writer.pick("list", "list", "maths", "panel", "figure", "table", "halves")
    lead = rf"{writer.ink(Label.PARAGRAPH)}{writer.sentence(4, 16)}\par\medskip"
    if kind == "halves":
        halves = (r"\small" + blocks.item_list(writer), draw_figure(writer, writer.width / 2))
        return r"\hfill".join(rf"\parbox{{.48\linewidth}}{{\raggedright{half}}}" for half in halves)
    if kind == "figure":
        return draw_figure(writer, writer.width) + lead
    if kind == "table":
        return rf"{lead}{{\centering\footnotesize{draw_table(writer, writer.width, 6)}}}"
    if kind == "maths":
        equation = writer.ink(Label.EQUATION, None, r"\nextink") + writer.maths.display(writer.width / writer.size)
        return lead + equation
    return lead + (blocks.panel(writer) if kind == "panel" else blocks.item_list(writer))

"""The title block of an article: banner, title, authors, abstract, keywords and the notes of the first page."""

from training.layout.labels import Label
from training.layout.latex import blocks
from training.layout.latex.writer import WHITE, Writer, escape, to_rgb

_ABSTRACT_WORDS = {
    "en": "Abstract",
    "es": "Resumen",
    "it": "Sommario",
    "fr": "Résumé",
    "pt": "Resumo",
    "de": "Abstract",
}


def write_title_block(writer: Writer) -> str:
    is_left = writer.chance(0.85 if writer.family.is_colourful else 0.12)
    alignment = r"\raggedright" if is_left else r"\centering"
    head = rf"{_banner(writer)}{{{alignment}{title(writer)}{_authors(writer, is_left)}\par}}\bigskip"
    is_revtex = writer.family.document_class.startswith("revtex")
    is_in_column = writer.columns == 2 and not is_revtex and writer.chance(0.15 if is_left else 0.65)
    abstract = _abstract(writer, is_left, is_in_column)
    top, rest = (head, abstract) if is_in_column else (head + abstract, "")
    if writer.columns == 2:
        top = rf"\onecolumngrid{top}\twocolumngrid" if is_revtex else rf"\twocolumn[{{{top}}}]"
    style = writer.pick(r"\thispagestyle{empty}", r"\thispagestyle{plain}", "")
    notes = "" if is_revtex else _notes(writer)  # REVTeX would set them across both columns.
    return _stamp(writer) + _sidebar(writer) + top + style + rest + notes


def title(writer: Writer) -> str:
    font = writer.pick(r"\bfseries", r"\bfseries", r"\bfseries", "", r"\sffamily\bfseries", r"\sffamily", r"\scshape")
    size, words = writer.size + writer.pick(2, 4, 4, 5, 7, 7, 10, 13), writer.heading(4, 16)
    ink = writer.ink(Label.TITLE, writer.pick(None, writer.accent))
    content = rf"{{\fontpoints{{{size}}}{font}{ink}{words.upper() if writer.chance(0.12) else words}\par}}"
    if writer.chance(0.12):
        content = rf"\hrule height 2pt\bigskip{content}\bigskip\hrule"
    return rf"\vspace*{{{writer.pick(0, 8, 25)}pt}}{content}\bigskip"


def _banner(writer: Writer) -> str:
    if not writer.family.is_colourful:
        return ""
    journal = rf"{{\sffamily\Large\bfseries {writer.heading(1, 2)}}}"
    content = (
        rf"\noindent{writer.ink(Label.FURNITURE, writer.accent)}{{\footnotesize {writer.link()}}}\hfill{journal}\par"
    )
    kind = rf"\sffamily\bfseries {writer.heading(1, 2).upper()}\hfill {writer.heading(2, 2)}"
    if writer.chance(0.5):
        bar = rf"\hbox to\dimexpr\linewidth-6pt{{{writer.ink(Label.FURNITURE, WHITE)}{kind}}}"
        return rf"{content}\medskip\noindent\colorbox[rgb]{{{to_rgb(writer.accent, ',')}}}{{{bar}}}\par\medskip"
    return content + r"\smallskip\hrule\medskip"


def _email(writer: Writer) -> str:
    return escape(f"{writer.text.content_word()}@{writer.text.content_word()}.edu")


def _authors(writer: Writer, is_left: bool) -> str:
    names = [escape(writer.text.name()) for _ in range(writer.pick(1, 2, 3, 3, 4, 6, 9))]
    font = rf"\fontpoints{{{writer.size + writer.pick(0, 1, 2)}}}" + writer.pick("", "", r"\bfseries")
    small = writer.pick("", r"\small", r"\small\itshape", r"\footnotesize")
    if not is_left and len(names) < 7 and writer.chance(0.45):
        per_row, cells = min(len(names), 3 if writer.width > 400 else 2), []
        for name in names:
            lines = rf"{{{font} {name}}}\\{small} {writer.heading(2, 3)}\\{writer.heading(1, 3)}"
            lines += rf"\\\texttt{{{_email(writer)}}}"
            cells.append(
                rf"\parbox[t]{{{0.95 / per_row:.2f}\linewidth}}{{\centering{writer.ink(Label.PARAGRAPH)}{lines}}}"
            )
        return r"\par\bigskip".join(" ".join(cells[first : first + per_row]) for first in range(0, len(cells), per_row))
    count = writer.random.randint(1, min(len(names), 4))
    marked = ", ".join(rf"{name}\textsuperscript{{{writer.random.randint(1, count)}}}" for name in names)
    content = rf"{{{font}{writer.ink(Label.PARAGRAPH)}{marked}\par}}\medskip{{{small}{writer.ink(Label.PARAGRAPH)}"
    content += r"\par ".join(rf"\textsuperscript{{{index + 1}}}{writer.address()}" for index in range(count)) + r"\par}"
    last = writer.pick("", rf"\texttt{{{_email(writer)}}}", f"(Dated: {writer.heading(1, 1)} 12, {writer.text.year()})")
    return content + rf"\smallskip{writer.ink(Label.PARAGRAPH)}{last}"


def _abstract(writer: Writer, is_left: bool, is_in_column: bool) -> str:
    word, style = _ABSTRACT_WORDS[writer.text.language], writer.pick("heading", "heading", "heading", "run-in", "none")
    content = lead = ""
    if style == "heading":
        font = writer.pick(r"\bfseries", r"\large\bfseries", r"\large\scshape") + ("" if is_left else r"\centering")
        word = writer.pick(word, word, word.upper())
        content = rf"{{{font}\noindent{writer.ink(Label.HEADING, writer.accent)}{word}\par}}\smallskip"
    elif style == "run-in":
        lead = rf"\textbf{{{word}{writer.pick('.', '---', ':')}}} "
    content += writer.pick("", r"\small", r"\small", r"\small\bfseries" if lead else "")
    if is_left and not lead and writer.chance(0.5):
        for _ in range(4):
            content += (
                rf"\noindent{writer.ink(Label.PARAGRAPH)}\textbf{{{writer.heading(1, 1)}:}} {writer.prose(1, 3, 0)}\par"
            )
    else:
        content += rf"\noindent{writer.ink(Label.PARAGRAPH)}{lead}{writer.prose(4, 9, 0.1)}\par"
    if writer.chance(0.6):
        keywords = rf"\textbf{{{writer.pick('Keywords:', 'Index Terms---', 'Key words.')}}} {writer.address()}"
        content += rf"\medskip\noindent{writer.ink(Label.PARAGRAPH)}{keywords}\par"
    if writer.family.is_colourful and writer.chance(0.5):
        return blocks.frame(writer, content) + r"\bigskip"
    indent = 0 if is_left else writer.pick(0, 15) if is_in_column else writer.pick(25, 35, 50)
    return rf"{{\leftskip={indent}pt \rightskip={indent}pt {content}}}\bigskip"


def _notes(writer: Writer) -> str:
    year = writer.text.year()
    notes = (
        ("$*$", f"{writer.heading(2, 2)}: {_email(writer)}"),
        (r"$\dagger$", writer.prose(1, 2, 0)),
        ("", f"{escape(writer.text.name())}, {writer.address()} (e-mail: {_email(writer)})."),
        ("", f"Received 3 May {year}; accepted 14 June {year}"),
        ("", rf"\textcircled{{c}} {year} {writer.heading(1, 4)}. {writer.prose(0, 3, 0)} {writer.link()}"),
    )
    return "".join(blocks.footnote(writer, *note) for note in notes if writer.chance(0.4))


def _stamp(writer: Writer) -> str:
    if writer.family.is_colourful or writer.chance(0.5):
        return ""
    year, number = writer.random.randint(10, 26), writer.random.randint(10_000, 30_000)
    words = rf"arXiv:{year}03.{number}v1\ \ [{writer.pick('cs.LG', 'math.AP', 'hep-th')}]\ \ 9 Mar 20{year}"
    stamp = writer.ink(Label.FURNITURE, 0x808080) + rf"\rotatebox{{90}}{{\fontfamily{{ptm}}\fontpoints{{20}}{words}}}"
    return rf"\AddToHookNext{{shipout/background}}{{\placeat{{16}}{{560}}{{{stamp}}}}}"


def _sidebar(writer: Writer) -> str:
    if not writer.has_sidebar:
        return ""
    content = r"\raggedright\sffamily\fontpoints{7.5}"
    for _ in range(writer.random.randint(4, 7)):
        words = writer.pick(writer.address(), writer.prose(1, 2, 0), f"May 4, {writer.text.year()}")
        content += rf"{writer.ink(Label.PARAGRAPH)}\textbf{{{writer.heading(1, 2)}:}} {words}\par\medskip"
    top = writer.random.randint(130, 300)
    return rf"\AddToHookNext{{shipout/background}}{{\placeat{{36}}{{{top}}}{{\parbox[t]{{140pt}}{{{content}}}}}}}"

"""Blocks of text: headings, paragraphs, equations, lists, theorems, code, references and contents."""

from training.layout.labels import Label
from training.layout.latex.writer import PALETTE, Writer, environment, escape, lighten, to_rgb

_THEOREMS = ("Theorem", "Lemma", "Proposition", "Corollary", "Definition", "Remark", "Example", "Assumption")
_STEPS = (
    r"$@S \leftarrow @E$", r"$@S = @E$", r"@W @W $@S$ @W @W", r"$@S \leftarrow \textsc{@W}(@S, @S)$",
    r"@W $@S @R @E$ \hfill $\triangleright$ @W @W", r"\textbf{return} $@S$",
)  # fmt: skip
_LOOPS = (r"\textbf{for} $@I = 1, \dots, @S$ \textbf{do}", r"\textbf{if} $@S @R @E$ \textbf{then}")
_STATEMENTS = (
    "@W = @W(@W, @N)", "@W.@W(@W);", r"\# @W @W @W @W", r"@W\_@W: @N", "@W @W -{}-@W=@N", "@W[@I] += @W * @N;",
    r"\textless @W\textgreater @W\textless/@W\textgreater", r"\}", "",
)  # fmt: skip


def heading(writer: Writer, level: int, is_numbered: bool = True) -> str:
    title = writer.heading(1, writer.pick(1, 2, 3, 5, 6, 11))
    if level == 0 and writer.habit("capitals", False, False, False, True):
        title = title.upper()
    elif writer.chance(0.12 * writer.maths_share):
        title += f" ${writer.maths.symbol()}$"
    command = "\\" + "sub" * level + "section" + ("" if is_numbered else "*")
    is_run_in = level >= (writer.family.class_headings or 3)
    if is_run_in:
        return writer.ink(Label.PARAGRAPH, None, r"\nextink") + f"{command}{{{title}}} {writer.prose()}\\par"
    colour = writer.accent if level < writer.habit("coloured levels", 0, 1, 3, 3) else None
    return writer.ink(Label.HEADING, colour, r"\nextink") + f"{command}{{{title}}}"


def footnote(writer: Writer, mark: str = "", content: str = "") -> str:
    pattern = writer.habit("note mark", r"\quad\textsuperscript{{{}}}", r"\textsuperscript{{{}}}\,", r"{}.\enspace ")
    start = writer.ink(Label.FOOTNOTE, None, r"\pagenote") + "{" + (pattern.format(mark) if mark else "")
    return start + (content or writer.pick(writer.prose(1, 3), escape(writer.text.reference()), writer.link())) + "}"


def paragraph(writer: Writer) -> str:
    start = ""
    if writer.chance(writer.habit("run-in share", 0, 0.05, 0.15, 0.45)):
        font = writer.habit("run-in font", r"\textbf", r"\textbf", r"\textbf", r"\textit")
        start = writer.habit("run-in space", "", r"\noindent", r"\medskip\noindent")
        lead = f"{font}{{{writer.heading(1, 5)}{writer.habit('run-in end', '.', '.', ':', '')}}}\\enspace "
    else:
        lead = ""
    content = start + writer.ink(Label.PARAGRAPH) + lead + writer.prose(1, writer.pick(2, 5, 8))
    if writer.chance(writer.habit("note share", 0, 0.04, 0.1, 0.15 if writer.maths_share else 0.6)):
        mark = str(writer.count("note"))
        content += rf"\textsuperscript{{{mark}}} {writer.prose(1, 2)}{footnote(writer, mark)}"
    return content + r"\par"


def derivation(writer: Writer, lead: str = "") -> str:
    """Return prose that is interrupted by displayed equations."""
    share = max(writer.maths_share, 0.5)
    parts = [
        writer.ink(Label.PARAGRAPH),
        lead,
        writer.prose(0, 2, share),
        " ",
        writer.sentence(3, 20, share).rstrip(".?"),
    ]
    for _ in range(writer.pick(1, 1, 1, 2, 2, 3)):
        parts += [writer.ink(Label.EQUATION, None, r"\setink"), writer.maths.display(writer.column_width / writer.size)]
        link = escape(" ".join(writer.text.words(writer.pick(1, 1, 2, 4))))
        explanation = f"{link} ${writer.maths.inline()}$ {writer.prose(0, 2, 1.4 * share)}".strip()
        parts += [writer.ink(Label.PARAGRAPH), writer.pick(link, explanation, explanation, writer.prose(1, 2, share))]
    return "".join(parts[:-2] if writer.chance(0.3) else parts) + r"\par"


def theorem(writer: Writer) -> str:
    name = f"{writer.pick(*_THEOREMS)} {writer.habit('theorem prefix', '', '2.', '4.')}{writer.count('theorem')}"
    font = writer.habit("theorem font", r"\bfseries", r"\bfseries", r"\scshape")
    lead = rf"{{\upshape{font} {name}{writer.pick('.', '.', f' ({writer.heading(1, 3)}).')}}} "
    body = (
        derivation(writer, lead) if writer.chance(0.5) else writer.ink(Label.PARAGRAPH) + lead + writer.prose(1, 3, 1.5)
    )
    shape = writer.pick(r"\itshape", r"\itshape", "")
    content = rf"\medskip\noindent{{{shape}{body}\par}}\medskip"
    if writer.chance(0.5):
        content += r"\noindent" + derivation(writer, r"\textit{Proof.} ")
        content += writer.ink(Label.PARAGRAPH) + writer.prose(1, 3, 1.5) + r"\hfill$\square$\par\medskip"
    return content


def item_list(writer: Writer, depth: int = 0) -> str:
    bullets = [r"$\bullet$"] * 5 + ["--", r"$\circ$", r"{\tiny$\blacksquare$}", r"$\triangleright$"]
    numbers = [r"\arabic{@}.", r"\arabic{@}.", r"(\roman{@})", r"(\alph{@})", r"\arabic{@})", r"(\arabic{@})"]
    counter = "enum" + "i" * (depth + 1)
    marker = writer.pick(*bullets, *numbers).replace("@", counter)
    is_short, has_leads = writer.family.genre == "slides" or writer.chance(0.35), writer.chance(0.25)
    items = []
    for _ in range(writer.random.randint(2, 3 if depth else 5)):
        lead = rf"\textbf{{{writer.heading(1, 3)}:}} " if has_leads else ""
        content = writer.sentence(2, 12) if is_short else writer.prose(1, 2)
        items.append(writer.ink(Label.LIST_ITEM, None, r"\nextink") + rf"\item {lead}{content}")
        if not depth and writer.chance(0.08):
            items.append(item_list(writer, 1))
    spacing = writer.habit(
        "list spacing", "", r"\itemsep=0pt \parsep=0pt", r"\itemsep=2pt \parsep=0pt \leftmargin=1.6em"
    )
    return environment("list", "\n".join(items), rf"{{{marker}}}{{\usecounter{{{counter}}}{spacing}}}") + r"\par"


def definitions(writer: Writer) -> str:
    """Return lines that each explain a symbol or a term."""
    has_symbols, lines = writer.chance(writer.maths_share), []
    for _ in range(writer.random.randint(2, 6)):
        term = f"${writer.maths.inline()}$" if has_symbols else rf"\textbf{{{writer.heading(1, 3)}}}\enspace"
        lines.append(rf"\noindent\hangindent=2em{writer.ink(Label.PARAGRAPH)}{term} {writer.sentence(3, 25)}\par")
    return r"\smallskip" + "\n".join(lines) + r"\smallskip"


def quotation(writer: Writer) -> str:
    font = writer.habit("quotation font", "", r"\small", r"\itshape")
    return environment("quote", font + writer.ink(Label.PARAGRAPH) + writer.prose(1, 4))


def frame(writer: Writer, content: str, width: str = r"\linewidth") -> str:
    """Put blocks on a tinted panel or in a frame."""
    fill = f"{{{to_rgb(lighten(writer.accent, 0.92), ',')}}}"
    box = writer.habit("frame", r"\fbox", r"\colorbox[rgb]" + fill, r"\colorbox[rgb]" + fill)
    return rf"\par\medskip\noindent{{\fboxsep=6pt {box}{{\parbox{{\dimexpr{width}-13pt}}{{{content}}}}}}}\par\medskip"


def panel(writer: Writer) -> str:
    title = rf"{{\bfseries{writer.ink(Label.HEADING, writer.accent)}{writer.heading()}\par}}\smallskip"
    content = item_list(writer) if writer.chance(0.3) else writer.ink(Label.PARAGRAPH) + writer.prose(1, 3)
    return frame(writer, writer.pick(title, title, "") + content)


def algorithm(writer: Writer) -> str:
    title = writer.ink(Label.CAPTION) + rf"\textbf{{Algorithm {writer.count('algorithm')}}} {writer.heading(2, 6)}\par"
    lines = [rf"\textbf{{{word}:}} " + writer.maths.fill("@W @W $@S$, @W $@S$") for word in ("Input", "Output")]
    depth, has_numbers = 0, writer.chance(0.7)
    for number in range(1, writer.random.randint(5, 16)):
        closes, opens = depth > 0 and writer.chance(0.2), depth < 3 and writer.chance(0.3)
        depth -= closes
        step = r"\textbf{end}" if closes else writer.maths.fill(*(_LOOPS if opens else _STEPS))
        mark = rf"\makebox[1.4em][r]{{\footnotesize {number}:}}\ " if has_numbers else ""
        lines.append(rf"{mark}\hspace*{{{1.3 * depth:.1f}em}}{step}")
        depth += opens and not closes
    rule, body = r"\kern2pt\hrule\kern2pt ", writer.ink(Label.CODE) + r"\par ".join(lines) + r"\par"
    return _keep_together(rule + title + rule + writer.habit("algorithm size", "", r"\small") + body + rule)


def listing(writer: Writer) -> str:
    ink, depth, lines = writer.ink(Label.CODE), 0, []
    keyword_colour = writer.habit("keyword colour", writer.colour, *PALETTE[:2])
    for number in range(1, writer.pick(2, 3, 5, 8, 12, 18)):
        line, opens = writer.maths.fill(*_STATEMENTS), depth < 3 and writer.chance(0.2)
        if opens or number == 1:
            line = writer.tinted(writer.pick("def", "if", "for", "import"), keyword_colour) + writer.maths.fill(
                " @W(@W):"
            )
        mark = rf"\makebox[1.5em][l]{{\tiny {number}}}" if writer.habit("code numbers", False, False, True) else ""
        lines.append(rf"\strut{mark}\hspace*{{{2 * depth}em}}{line}\par")
        depth = depth + 1 if opens else max(depth - writer.chance(0.3), 0)
    content = r"\raggedright\ttfamily\small" + ink + "\n".join(lines)
    return frame(writer, content) if writer.habit("code frame", True, False) else _keep_together(content)


def _keep_together(content: str) -> str:
    return r"\par\medskip\noindent" + environment("minipage", content, r"{\linewidth}") + r"\par\medskip"


def reference(writer: Writer) -> str:
    text, year = writer.text, writer.text.year()
    people = [text.name() for _ in range(writer.pick(1, 2, 3, 3, 4, 7))]
    names, initials = ", ".join(people), ", ".join(f"{name[0]}. {name.split()[-1]}" for name in people)
    title, place, page = text.phrase(4, 13).capitalize(), text.heading(2, 6), writer.random.randint(1, 900)
    entries = (
        text.reference(),
        rf"{names}. {year}. {title}. In \emph{{{place}}}, pages {page}--{page + 9}.",
        rf"{initials}, “{title},” \emph{{{place}}}, vol. {page % 60}, no. {year % 9}, pp. {page}--{page + 11}, {year}.",
        rf"{initials}, {text.heading(1, 1)[:4]}. {place[:4]}. \textbf{{{page % 130}}}, {page * 7} ({year}).",
        rf"{initials.replace('.', '')}. {title}. {place}. {year};{page % 60}:{page}--{page + 8}.",
    )
    marker = writer.habit("reference marker", "[{}]", "[{}]", "{}.", "", "").format(writer.count("reference"))
    start = rf"\makebox[2.2em][r]{{{marker}\enspace}}" if marker else ""
    content = escape(entries[writer.habit("reference style", *range(len(entries)))])
    size = writer.habit("reference size", "", r"\small", r"\small", r"\footnotesize")
    link = f" {writer.link()}" if writer.chance(0.15) else ""
    space = writer.habit("reference space", 0, 0, 2, 6)
    hanging = rf"\parskip={space}pt \noindent\hangindent={2.2 if marker else 1.2}em"
    return rf"{{{size}{hanging}{writer.ink(Label.REFERENCE)}{start}{content}{link}\par}}"


def contents(writer: Writer) -> str:
    lines, page, numbers = [heading(writer, 0, is_numbered=False)], 1, [0, 0, 0]
    leader = writer.pick(r"\dotfill", r"\leaders\hbox to .8em{\hss.\hss}\hfill", r"\hfill")
    for index in range(writer.random.randint(10, 45)):
        level = writer.random.randint(0, 2 if numbers[1] else 1) if index else 0
        numbers = [*numbers[:level], numbers[level] + 1, 0, 0][:3]
        page += writer.pick(0, 1, 2, 5)
        mark = rf"\makebox[{1.6 + level}em][l]{{{'.'.join(map(str, numbers[: level + 1]))}}}"
        style = rf"\leftskip={2 * level}em" if level else r"\medskip\bfseries"
        entry = mark + writer.heading(1, 7) + (leader if level else r"\hfill") + rf"\kern1em {page}"
        lines.append(rf"{{\parskip=0pt {style}\noindent{writer.ink(Label.CONTENTS_ENTRY)}{entry}\par}}")
    return "\n".join(lines)

"""Draws random tables with rules of several styles, or none."""

from training.layout.labels import Label
from training.layout.latex.writer import WHITE, Writer, environment, escape, lighten, to_rgb
from training.layout.tables import RandomCell, RandomTable, make_table

MAX_UNWRAPPED_LENGTH = 32  # characters; a column with a longer cell has paragraphs
_RULES = {  # above the header, below it, between the rows of the body, and at the end
    "booktabs": (r"\toprule", r"\midrule", "", r"\bottomrule"),
    "lines": (r"\hline", r"\hline", "", r"\hline"),
    "double": (r"\hline\hline", r"\hline", "", r"\hline\hline"),
    "grid": (r"\hline", r"\hline", r"\hline", r"\hline"),
    "rows": (r"\hline", r"\hline", r"\hline", r"\hline"),
    "header": ("", r"\hline", "", ""),
    "none": ("", "", "", ""),
    "filled": ("", "", "", r"\hline"),
}


def draw_table(writer: Writer, width: float, max_rows: int) -> str:
    genre = writer.pick(*["results"] * 7, "descriptions", "descriptions", "checklist", "statement")
    table = make_table(writer.text, genre, min(int(width / 46), 11), max_rows)
    styles = ["filled"] * 8 if writer.family.is_colourful else ["booktabs"] * 4 + ["lines", "grid"]
    style = writer.habit("table style", *_RULES, *styles) if writer.chance(0.85) else writer.pick(*_RULES)
    top, middle, between, bottom = _RULES[style]
    bar = "|" if style == "grid" or (style == "lines" and writer.chance(0.3)) else ""
    rows = [top, *_header_rows(writer, table, style, bar), middle if table.header else ""]
    cell_patterns = _choose_maths_columns(writer, table)
    group_size, is_striped = writer.pick(3, 4, 99, 99, 99), style == "filled" and writer.chance(0.6)
    has_merged_labels = group_size < len(table.body) and table.columns > 3 and writer.chance(0.35)
    for index, row in enumerate(table.body):
        if index:
            rows.append(between if index % group_size else middle)
        if not index % group_size and group_size < len(table.body) and writer.habit("row groups", True, False, False):
            title = rf"{writer.ink(Label.TABLE_BODY)}\textit{{{writer.heading(1, 3)}}}"
            rows.append(rf"\multicolumn{{{table.columns}}}{{{bar}l{bar}}}{{{title}}}\\{between}")
        if is_striped and index % 2:
            rows.append(rf"\rowcolor[rgb]{{{to_rgb(lighten(writer.accent), ',')}}}")
        ink = writer.ink(Label.TABLE_BODY)
        cells = [ink + _write_cell(writer, cell, cell_patterns.get(column, ())) for column, cell in enumerate(row)]
        if has_merged_labels and index % group_size != writer.habit("merged label row", 0, 1):
            cells[0] = ""
        rows.append("&".join(cells) + r"\\")
    specification, content = _specify_columns(writer, table, bar, width), " ".join([*rows, bottom])
    settings = rf"\def\arraystretch{{{writer.pick(1, 1, 1.1, 1.25, 1.4)}}}\tabcolsep={writer.pick(3, 4, 6, 6, 9)}pt "
    natural = environment("tabular", content, f"{{{specification}}}")
    if bar or style == "filled" or not writer.habit("stretched tables", False, False, True):
        return rf"{{{settings}\shrinktofit{{{natural}}}}}\par"
    stretched = environment("tabular*", content, rf"{{\linewidth}}{{@{{\extracolsep{{\fill}}}}{specification}}}")
    choice = rf"\ifdim\wd\measured>\linewidth\let\next\shrinktofit\def\chosen{{{natural}}}\else"
    choice += rf"\let\next\mbox\def\chosen{{{stretched}}}\fi"
    return rf"{{{settings}\sbox\measured{{{natural}}}{choice}\next{{\chosen}}}}\par"


def _choose_maths_columns(writer: Writer, table: RandomTable) -> dict[int, tuple[str, ...]]:
    if not writer.chance(0.6 * writer.maths_share):
        return {}
    choices = (("$@S$",), ("$@E$", "$@S$"), (r"$@N \times 10^{-@I}$",), ("$@N^{+@N}_{-@N}$",), ("$@S = @N$", "@W $@S$"))
    return {column: writer.pick(*choices) for column in range(table.columns) if writer.chance(0.5)}


def _write_cell(writer: Writer, cell: RandomCell, maths_patterns: tuple[str, ...]) -> str:
    if maths_patterns and cell.text:
        return writer.maths.fill(*maths_patterns)
    is_bold = cell.is_bold or (cell.is_number and writer.chance(writer.habit("bold share", 0, 0, 0.15)))
    return r"\quad " * cell.indent + (r"\bfseries " if is_bold else "") + escape(cell.text)


def _header_rows(writer: Writer, table: RandomTable, style: str, bar: str) -> list[str]:
    is_dark = style == "filled" and writer.habit("dark header", True, False)
    font, rows = writer.habit("header font", "", r"\bfseries "), []
    tiers = list(table.header)
    if tiers and table.genre == "results" and writer.chance(0.2):
        units = [writer.maths.fill("(@W)", "[@W]", "(%)", "(n~=~@N)") for _ in range(table.columns - 1)]
        tiers.append([RandomCell(text) for text in ("", *units)])
    for tier in tiers:
        ink, cells, rules, column = writer.ink(Label.TABLE_HEADER, WHITE if is_dark else None), [], "", 1
        for cell in tier:
            content, span = ink + font + escape(cell.text), cell.column_span
            if span > 1:
                content = rf"\multicolumn{{{span}}}{{c{bar}}}{{{content}}}"
                rules += (r"\cmidrule(lr)" if style == "booktabs" else r"\cline") + f"{{{column}-{column + span - 1}}}"
            elif column > 1 and cell.text and writer.chance(0.25 * writer.maths_share):
                content = ink + writer.maths.fill("$@S$", "$@S$ (@W)", r"@W $\uparrow$")
            elif table.genre != "descriptions" and cell.text.count(" ") > 1:
                content = ink + font + environment("tabular", escape(cell.text).replace(" ", r"\\{}", 1), "{@{}c@{}}")
            cells.append(content)
            column += span
        if style == "filled":
            rows.append(rf"\rowcolor[rgb]{{{to_rgb(lighten(writer.accent, 0 if is_dark else 0.75), ',')}}}")
        rows.append("&".join(cells) + r"\\" + ("" if style in ("filled", "none") else rules))
    return rows


def _specify_columns(writer: Writer, table: RandomTable, bar: str, width: float) -> str:
    lengths = [max(len(row[column].text) for row in table.body) for column in range(table.columns)]
    long_count = sum(length > MAX_UNWRAPPED_LENGTH for length in lengths)
    room = width - 12 * len(lengths) - sum(4.5 * length for length in lengths if length <= MAX_UNWRAPPED_LENGTH)
    ragged = writer.pick("", r">{\raggedright\arraybackslash}", r">{\raggedright\arraybackslash}")
    wrapped, alignment = f"{ragged}p{{{max(room / max(long_count, 1), 75):.0f}pt}}", writer.pick(*"cccrl")
    columns = [
        wrapped if length > MAX_UNWRAPPED_LENGTH else alignment if index else "l"
        for index, length in enumerate(lengths)
    ]
    if not bar and writer.chance(0.15):
        columns[0] += "|"
    return bar + bar.join(columns) + bar

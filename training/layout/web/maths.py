"""Equations as a word processor sets them: mostly in the fonts of the text, and often with whole words."""

from training.layout.labels import Label
from training.layout.web.theme import CENTRE
from training.layout.web.writer import Writer

_LETTERS = "abcdfknprtxyzCEFNPQRSTVαβδλμσ"


def _symbol(w: Writer) -> str:
    script = w.pick("", "", f"<sub>{w.pick(*'ijt012')}</sub>", "<sup>2</sup>")
    return w.usual("symbol", "<i>{}</i>", "<i>{}</i>", "{}").format(w.pick(*_LETTERS)) + script


def _expression(w: Writer, has_words: bool, depth: int) -> str:
    """`depth` is how many levels of brackets and fractions it may have."""
    html = ""
    for index in range(w.random.randint(1, depth + 2)):
        term = w.pick(w.text.phrase(1, 2) if has_words else _symbol(w), _symbol(w), str(w.random.randint(1, 100)))
        if depth and w.chance(0.45):
            upper, lower = (_expression(w, has_words, depth - 1) for _ in range(2))
            parts = f'<span style="border-bottom:1px solid">{upper}</span><span>{lower}</span>'
            fraction = f'<span style="display:inline-grid;vertical-align:middle;{CENTRE}">{parts}</span>'
            term = w.pick(fraction, fraction, f"{term}({upper})", f"∑ {upper}")
        html += (f" {w.pick(*'++−×/')} " if index else "") + term
    return html


def equation(w: Writer, width: float) -> str:
    """Return a displayed equation between the lines that introduce it and explain it."""
    css, has_words = w.theme.paragraph_css, width > 30 * w.theme.size and w.chance(0.3)
    inline = f"{w.text.sentence(3, 20)[:-1]} {_symbol(w)} {w.pick(*'=≤≥')} {_expression(w, False, 0)}"
    html = w.div(Label.PARAGRAPH, f"{inline}, {w.text.sentence(2, 14).lower()[:-1]}{w.pick(':', '')}", css)
    align = w.usual("equation", CENTRE, CENTRE, "padding-left:3em;", "")
    for _ in range(w.random.choice([1, 1, 2])):
        name = w.text.heading(1, 2) if has_words else _symbol(w)
        formula = f'<span style="flex:1;{align}">{name} = {_expression(w, has_words, 1)}</span>'
        number = f"({w.random.randint(1, 30)})" if w.habit("numbered equations", 0.6) else ""
        html += w.div(
            Label.EQUATION, formula + number, "display:flex;align-items:center;margin:.8em 0;break-inside:avoid;"
        )
    terms = [f"{_symbol(w)} {w.pick('=', 'is')} {w.text.phrase(2, 7)}" for _ in range(w.random.randint(2, 4))]
    lines = w.random.choice([[], [f"where {', '.join(terms)}."], ["where:", *terms]])
    return html + "".join(w.div(Label.PARAGRAPH, line, css + "text-indent:0;") for line in lines)

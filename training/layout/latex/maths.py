"""Random formulas and displayed equations."""

import re
from collections.abc import Callable

from training.layout.text import RandomText

_GREEK = "alpha beta gamma delta epsilon theta lambda mu nu xi pi rho sigma tau phi psi omega eta Delta Omega Phi Gamma"
_RELATIONS = ["="] * 12 + [r"\leq"] * 3
_RELATIONS += [":=", "<", ">", r"\geq", r"\approx", r"\equiv", r"\sim", r"\in", r"\to", r"\subseteq"]
_OPERATORS = [*"++++----", "", "", "", "", *[r"\cdot", r"\times", r"\otimes", r"\cup"]]
_STYLES = [r"\mathbf", r"\mathcal", r"\mathbb", r"\hat", r"\bar", r"\tilde", r"\boldsymbol", r"\vec", r"\dot"]
# Each capital after @ is filled: S a symbol, I an index, N a number, E an expression, W a word, R a relation.
_SIMPLE_TERMS = (
    *["@S"] * 8, "@N", "@N@S", "@S@S", "@S(@S)", "@S(@S)", "@S(@S, @S)", "(@S - @S)", "|@S|", r"\|@S\|^2", "@S/@N",
    r"\log @S", r"\cos @S", r"@S(@S \mid @S)", r"\nabla @S", r"\langle @S, @S\rangle", "e^{-@S@I}", "O(@S)", "[@N, @S]",
    r"\{@S, \dots, @S\}", r"\mathrm{@W}(@S)", r"\partial_@I @S", r"|@S\rangle", r"@N \times 10^{-@I}",
)  # fmt: skip
_TALL_TERMS = (
    r"\frac{@E}{@E}", r"\frac{@E}{@S}", r"\frac{1}{@N} @S", r"\frac{@S}{@S}", r"\frac{\partial @S}{\partial @S}",
    r"\sum_{@I=1}^{@I} @E", r"\sum_{@I \in @S} @E", r"\frac{1}{@I}\sum_{@I=0}^{\infty} @E", r"\prod_{@I=1}^{@I} @E",
    r"\int_{@I}^{@I} @E \,d@S", r"\int_{@S} @E \,\mathrm{d}x", r"\left( @E + \frac{@S}{@S} \right)^{@I}", r"\sqrt{@E}",
    r"\left[ @E \right]", r"\big( @E \big)", r"\exp\left( -\frac{@E}{@S} \right)", r"\max_{@S} @E", r"\binom{@S}{@I}",
    r"\lim_{@I \to \infty} @E", r"\mathbb{E}_{@S}\left[ @E \right]", r"\left\| @E \right\|_{@I}^2",
    r"\Big\{ @E : @S @R @N \Big\}", r"\arg\min_{@S} @E", r"\sqrt{\frac{@E}{@S}}", r"\underbrace{@E}_{\text{@W}}",
)  # fmt: skip
_CONDITIONS = (
    r", \quad \forall @S \in @S", r", \qquad @I = 1, \dots, @I", r"\quad \text{for all } @S @R @N",
    r"\quad \text{and} \quad @S = @E", r", \qquad @S = @E", r"\quad \text{@W @W } @S",
)  # fmt: skip
_WORD_FORMULAS = (
    r"\text{@W} = \frac{\text{@W @W}}{\text{@W} + \text{@W}}", r"@W = \frac{@W}{@W + @W} \times 100",
    r"\text{@W (\%)} = \frac{@S - @S}{@S} \times 100", r"\mathrm{@W}(@S, @S) = \mathrm{@W}(@E)",
    r"@W_{@I} = \beta_0 + \beta_1 @W_{@I} + \varepsilon", r"\text{@W} = @N \times \text{@W} - \text{@W}",
    r"\mathrm{CO_2 + @N\,H_2O \rightarrow C_{@N}H_{@N} + O_2}",
)  # fmt: skip


def _estimate_width(formula: str) -> float:
    """Return the width in em."""
    formula = re.sub(r"\\(left|right|[bB]ig|math[a-z]+|text|boldsymbol|hat|bar|tilde|frac)|[_^ ]", "", formula)
    signs = re.sub(r"\\[a-zA-Z]+", "xx", formula)
    return 0.45 * len(re.sub("[{}]", "", signs)) + 0.7 * len(re.findall("[-+=<>]", signs))


class RandomMaths:
    def __init__(self, text: RandomText) -> None:
        self.random = random = text.random
        self._letters = random.sample("abcdfghkmnpqrstuvwxyzABCDEFGHKLMNPQRSTUVWX", 12)
        self._letters += [rf"\{name} " for name in random.sample(_GREEK.split(), random.randint(1, 8))]
        self._tall_share = random.uniform(0.1, 0.55)
        self._numbered_share = random.choice([0.15, 0.5, 0.9, 1, 1])
        self._fillers: dict[str, Callable[[], str]] = {
            "S": self.symbol,
            "I": lambda: random.choice("ijkntN012"),
            "N": lambda: random.choice([*"0112234", "10", f"{random.random() * 3:.2f}"]),
            "E": lambda: self._expression(random.uniform(0, 4), 0.03),
            "W": lambda: re.sub("[^a-z]", "e", text.content_word())[: random.choice([3, 6, 9])],
            "R": lambda: random.choice(_RELATIONS) + " ",
        }

    def fill(self, *patterns: str) -> str:
        return re.sub("@([A-Z])", lambda match: self._fillers[match[1]](), self.random.choice(patterns))

    def symbol(self) -> str:
        letter = self.random.choice(self._letters)
        if len(letter) == 1 and self.random.random() < 0.22:
            style = self.random.choice(_STYLES)
            letter = f"{style}{{{letter.upper() if style in _STYLES[1:3] else letter}}}"
        if self.random.random() < 0.45:
            return letter
        scripts = ("_@I", "_@I", "_@I", "^2", "_{@I@I}", "_{@I+1}", "_@I^{(@I)}", "'", "^{-1}", r"_{\mathrm{@W}}", "^*")
        return letter + self.fill(*scripts)

    def inline(self) -> str:
        if self.random.random() < 0.08:
            return self._statement(self.random.uniform(6, 18), 0.15)
        return self.fill("@S", "@S", "@S", "@S", "@S(@S)", "@S @R @N", "@S @R @E", "@E")

    def display(self, width: float) -> str:
        """Return an equation for a column of this width in em."""
        random = self.random
        room = min(width - 4, 36) * random.uniform(0.45, 1.15)
        lines, stop = range(random.choice([2, 2, 2, 3, 3, 4, 6])), random.choice(["", ",", ".", r"\,,"])
        name, draw = "equation", random.random()
        if draw < 0.47:
            content = self._statement(room, self._tall_share)
            if _estimate_width(content) < width - 15 and random.random() < 0.4:
                content += self.fill(*_CONDITIONS)
        elif draw < 0.53:
            content = self.fill(*_WORD_FORMULAS)
        elif draw < 0.6:
            conditions = (r"\text{if } @S @R @N", r"\text{otherwise}", "@S @R @S", r"\text{@W @W } @S")
            rows = [f"{self._expression(room / 4, 0.1)}, & {self.fill(*conditions)}" for _ in lines[:3]]
            content = self.fill("@S(@S) = ", "@S = ", "") + r"\begin{cases}" + r"\\{}".join(rows) + r"\end{cases}"
        elif draw < 0.66:
            content = self.symbol() + "=" + "".join(self._matrix(len(lines)) for _ in range(1 + (room > 16)))
        else:
            name, content = self._several_lines(len(lines), max(room, 14))
        if random.random() > self._numbered_share:
            name += "*"
        return rf"\begin{{{name}}}{{}}{content}{stop}\end{{{name}}}"

    def _several_lines(self, count: int, room: float) -> tuple[str, str]:
        """Return the name and the content of an environment."""
        random, shape = (
            self.random,
            self.random.choice(["system", "system", "steps", "steps", "sum", "problem", "free"]),
        )
        if shape == "free":
            rows = [self._statement(room, self._tall_share) for _ in range(count)]
            return random.choice(["gather", "multline"]), r"\\{}".join(rows)
        first, later = {
            "system": ("@S &= ", "@S &@R"),
            "steps": ("@S(@S) &= ", "&@R"),
            "sum": ("@S(@S, @S) &= ", r"&\quad + "),
            "problem": (r"\min_{@S} \quad & ", r"\text{s.t.} \quad & @S @R"),
        }[shape]
        starts = [self.fill(first), *(self.fill(later) for _ in range(count - 1))]
        rows = [start + self._expression((room - 5) * random.uniform(0.5, 1), self._tall_share) for start in starts]
        if shape == "steps" and room > 22 and random.random() < 0.25:
            rows = [row + self.fill("", r"&&\text{(@W @W @N)}", r"&&\text{@W @W $@S$}") for row in rows]
        if random.random() < 0.3:
            return "equation", r"\begin{aligned}" + r"\\{}".join(rows) + r"\end{aligned}"
        return "align", (r"\\{}" if shape in ("system", "problem") else r"\nonumber\\{}").join(rows)

    def _matrix(self, rows: int) -> str:
        name, columns = self.random.choice(["pmatrix", "bmatrix"]), self.random.randint(1, 4)
        cells = self.random.choice([("@S", "0"), ("0", "1", "-1", "@N"), ("@S", "-@S", r"\cdots")])
        content = r"\\".join("&".join(self.fill(*cells) for _ in range(columns)) for _ in range(rows))
        return rf"\begin{{{name}}}{content}\end{{{name}}}"

    def _statement(self, width: float, tall_share: float) -> str:
        left = self._expression(self.random.choice([0, 0, width / 3]), tall_share / 2)
        return left + self.fill(" @R") + self._expression(width - _estimate_width(left) - 1, tall_share)

    def _expression(self, width: float, tall_share: float) -> str:
        """Add terms while they fit in `width` em. There is always one."""
        formula = ""
        for _ in range(12):
            term = self.fill(*(_TALL_TERMS if self.random.random() < tall_share else _SIMPLE_TERMS))
            longer = f"{formula} {self.random.choice(_OPERATORS)} {term}" if formula else term
            if _estimate_width(longer) <= max(width, 0 if formula else 5):
                formula = longer
            elif formula and _estimate_width(formula) > width - 4:
                break
        return formula or self.symbol()

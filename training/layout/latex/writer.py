"""The state of one document: its design, its colours and its prose."""

import re
from functools import partial
from random import Random
from typing import Any, TypeVar

from training.layout.labels import Label, encode_colour
from training.layout.latex.families import Family
from training.layout.latex.maths import RandomMaths
from training.layout.text import RandomText

T = TypeVar("T")
WHITE = 0xFFFFFF
PALETTE = (0x1F77B4, 0xD62728, 0x2C7C3C, 0xE0700E, 0x6A3D9A, 0x005A6E, 0x14286E, 0x8C1515, 0x3333B3, 0x555555)
_ESCAPES = {"%": r"\%", "$": r"{\char36}", "&": r"\&", "#": r"\#", "_": r"\_", "±": r"$\pm$", "£": r"$\mathsterling$"}
_UNSUPPORTED = re.compile("[ªºµðþÐÞ]")  # by TeX's original font encoding


def escape(text: str) -> str:
    return _UNSUPPORTED.sub("o", text).translate(str.maketrans(_ESCAPES))


def to_rgb(colour: int, separator: str = " ") -> str:
    return separator.join(f"{channel / 255:.4f}" for channel in colour.to_bytes(3))


def lighten(colour: int, share: float = 0.87) -> int:
    return int.from_bytes(bytes(round(channel + (255 - channel) * share) for channel in colour.to_bytes(3)))


def environment(name: str, content: str, arguments: str = "") -> str:
    return rf"\begin{{{name}}}{arguments}{content}\end{{{name}}}"


class Writer:
    def __init__(self, random: Random, family: Family) -> None:
        self.random, self.family, self.text = random, family, RandomText(random)
        self.maths = RandomMaths(self.text)
        self.maths_share = random.choice(family.maths)
        self.columns, self.size = random.choice(family.columns), random.choice(family.sizes)
        self.paper = random.choice([(595, 842), (612, 792)])  # points
        margin = random.uniform(60, 115) if self.columns == 1 else random.uniform(40, 72)
        if family.genre == "slides":
            self.paper, margin = random.choice([(363, 272), (454, 255)]), random.uniform(16, 30)
        elif self.columns == 1 and not family.text_width and self.size < 12 and self.chance(0.25):
            self.paper, margin = random.choice([(439, 666), (482, 680), (504, 720)]), random.uniform(45, 68)
        self.has_sidebar = family.is_colourful and family.genre == "article" and self.columns == 1
        self.has_sidebar &= self.paper[0] > 550
        self.width = family.text_width or round(self.paper[0] - (235 if self.has_sidebar else 2 * margin))
        self.column_width = (self.width - 18 * (self.columns - 1)) / self.columns
        self.accent = random.choice(PALETTE) if family.is_colourful or self.chance(0.12) else 0
        self.colour = random.choice([0, 0, 0, 0, 0x231F20])
        self._block = 0
        self._ink = (Label.PARAGRAPH, self.colour)
        self._habits: dict[str, Any] = {}
        self._counters: dict[str, int] = {}

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, *choices: T) -> T:
        return self.random.choice(choices)

    def habit(self, name: str, *choices: T) -> T:
        """Pick one of the choices, and the same one each time in this document."""
        choice: T = self._habits.setdefault(name, self.pick(*choices))
        return choice

    def count(self, name: str) -> int:
        self._counters[name] = self._counters.get(name, self.pick(0, 0, 1, 3, 9)) + 1
        return self._counters[name]

    def ink(self, label: Label, colour: int | None = None, command: str = r"\ink") -> str:
        """Start a block. See macros.tex for the commands."""
        self._block += 1
        self._ink = (label, self.colour if colour is None else colour)
        return f"{command}{{{to_rgb(encode_colour(self._ink[1], label, self._block))}}}"

    def tinted(self, content: str, colour: int) -> str:
        """Colour a part of the current block."""
        return rf"\pushink{{{to_rgb(encode_colour(colour, self._ink[0], self._block))}}}{content}\popink{{}}"

    def heading(self, low: int = 1, high: int = 6) -> str:
        return escape(self.text.heading(low, high))

    def sentence(self, low: int = 6, high: int = 32, maths_share: float | None = None) -> str:
        words = [escape(word) for word in self.text.sentence(low, high).split(" ")]
        share = 0.2 * (self.maths_share if maths_share is None else maths_share) + 0.002
        for index in range(1, len(words)):
            if self.chance(share):
                words[index] = f"${self.maths.inline()}$" + ("." if index == len(words) - 1 else self.pick("", "", ","))
            elif self.chance(0.012):
                words[index] = self.pick(r"\emph", r"\emph", r"\emph", r"\textbf", r"\texttt") + f"{{{words[index]}}}"
        if len(words) > 8 and self.chance(0.2):
            words.insert(self.random.randint(3, len(words) - 1), self._citation())
        return " ".join(words)

    def prose(self, low: int = 1, high: int = 7, maths_share: float | None = None) -> str:
        return " ".join(self.sentence(maths_share=maths_share) for _ in range(self.random.randint(low, high)))

    def address(self) -> str:
        return ", ".join(self.heading(1, 4) for _ in range(self.random.randint(2, 4)))

    def link(self) -> str:
        word = self.text.content_word
        return escape(self.pick(f"https://{word()}.org/{word()}", f"https://doi.org/10.{self.text.year()}/{word()}"))

    def _citation(self) -> str:
        number = partial(self.random.randint, 1, 60)
        numbers = self.pick(f"{number()}", f"{number()}, {number()}", f"{number()}--{number()}")
        pattern = self.habit("citation", "[{0}]", "[{0}]", "({1} et al., {2})", r"\unskip\textsuperscript{{{0}}}")
        citation = pattern.format(numbers, self.heading(1, 1), self.text.year())
        colour = self.habit("link colour", 0, 0, 0x0000FF, 0x000080, self.accent)
        return self.tinted(citation, colour) if colour and "unskip" not in pattern else citation

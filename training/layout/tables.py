"""The content of random tables. Each generator decides how to draw them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from training.layout.text import RandomText

_PERIODS = ("Year Ended December 31,", "Three Months Ended April 30,", "As at 30 June", "Six Months Ended", "Group")


class RandomCell(NamedTuple):
    text: str
    column_span: int = 1
    is_number: bool = False
    is_bold: bool = False
    indent: int = 0  # levels


@dataclass
class RandomTable:
    genre: str
    header: list[list[RandomCell]]
    body: list[list[RandomCell]]

    @property
    def columns(self) -> int:
        return sum(cell.column_span for cell in self.body[0])


def make_table(text: RandomText, genre: str, max_columns: int = 8, max_rows: int = 18) -> RandomTable:
    """`genre` is one of GENRES."""
    random = text.random
    rows, columns = random.randint(2, max(max_rows, 2)), random.randint(2, max(max_columns, 2))
    return RandomTable(genre, *GENRES[genre](text, rows, columns))


_Rows = list[list[RandomCell]]


def _statement(text: RandomText, rows: int, columns: int) -> tuple[_Rows, _Rows]:
    random, year = text.random, text.year()
    tiers = 2 if columns >= 5 and columns % 2 else 1
    years = [RandomCell(str(year - k % ((columns - 1) // tiers)), is_number=True) for k in range(columns - 1)]
    header = [[RandomCell(random.choice(["", "", "(in millions)", "£'000", text.heading(1, 2)])), *years]]
    if random.random() < 0.6:
        header.insert(0, [RandomCell(""), *[RandomCell(random.choice(_PERIODS), (columns - 1) // tiers)] * tiers])
    symbol, magnitude, body = random.choice(["", "$", "$ "]), random.uniform(2, 7), []
    for row in range(rows):
        if random.random() < 0.15 and row < rows - 1:
            title = text.phrase(1, 5).capitalize() + random.choice(["", ":"])
            body.append([RandomCell(title, is_bold=random.random() < 0.5), *[RandomCell("")] * (columns - 1)])
        is_total = row == rows - 1 or random.random() < 0.12
        label = ("Total " + text.phrase(1, 3)) if is_total else text.phrase(1, random.choice([3, 5, 16])).capitalize()
        amounts = [f"{10 ** random.uniform(magnitude - 2, magnitude):,.0f}" for _ in range(columns - 1)]
        amounts = [random.choices([amount, f"({amount})", "–"], [80, 14, 6])[0] for amount in amounts]
        prefix = symbol if is_total or not row else ""
        cells = [RandomCell(prefix + amount, is_number=True, is_bold=is_total) for amount in amounts]
        body.append([RandomCell(label, is_bold=is_total, indent=random.choice([0, 1])), *cells])
    return header, body


def _results(text: RandomText, rows: int, columns: int) -> tuple[_Rows, _Rows]:
    random = text.random
    patterns = [
        "{0:.1f}",
        "{1:.3f}",
        "{0:.0f}",
        "{0:.1f} ± {1:.1f}",
        "{0:.0f} ({1:.1f})",
        "{0:.1f}%",
        "{1:.2f}–{0:.2f}",
    ]
    formats = random.choices(random.sample(patterns, 2), k=columns - 1)
    header = [[RandomCell(text.heading(1, random.choice([1, 1, 4]))) for _ in range(columns)]]
    if columns >= 5 and random.random() < 0.5:
        split = random.randint(2, columns - 3)
        header.insert(
            0, [RandomCell(""), *(RandomCell(text.heading(1, 3), span) for span in (split, columns - 1 - split))]
        )
    body = []
    for _ in range(rows):
        values = [pattern.format(random.uniform(0, 200), random.random()) for pattern in formats]
        cells = [RandomCell(value if random.random() < 0.95 else "", is_number=True) for value in values]
        body.append([RandomCell(text.phrase(1, 3).capitalize()), *cells])
    return header, body


def _descriptions(text: RandomText, rows: int, columns: int) -> tuple[_Rows, _Rows]:
    random, columns = text.random, min(columns, 5)
    short: list[Callable[[], str]] = [text.name, text.number, text.heading, lambda: text.phrase(1, 2).upper()]
    long: list[Callable[[], str]] = [
        text.sentence,
        lambda: text.paragraph(1, 2),
        lambda: text.phrase(3, 10).capitalize(),
    ]
    writers = [random.choice(short), *random.choices(short + long * 2, k=columns - 1)]
    header = [[RandomCell(text.heading(1, 3)) for _ in range(columns)]] if random.random() < 0.85 else []
    return header, [[RandomCell(write()) for write in writers] for _ in range(max(rows // 2, 2))]


def _checklist(text: RandomText, rows: int, columns: int) -> tuple[_Rows, _Rows]:
    marks = text.random.choice([["Yes", "No"], ["X", ""], ["+", "–", ""], ["High", "Low", "n/a"], [""]])
    body = [
        [RandomCell(text.heading(1, 7)), *(RandomCell(text.random.choice(marks)) for _ in range(columns - 1))]
        for _ in range(rows)
    ]
    return [[RandomCell(text.heading(1, 3)) for _ in range(columns)]], body


GENRES = {"statement": _statement, "results": _results, "descriptions": _descriptions, "checklist": _checklist}

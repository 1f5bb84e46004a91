"""Generates pages as a script or a typewriter makes them: one font, little styling, and often little text."""

import argparse
from pathlib import Path
from random import Random

from reportlab.lib.colors import HexColor
from reportlab.lib.utils import simpleSplit
from reportlab.pdfgen.canvas import Canvas

from training.layout.labels import Label, encode_colour
from training.layout.tables import GENRES, RandomCell, make_table
from training.layout.text import RandomText

PAGE_SIZES = ((595, 842), (612, 792))
FONTS = (("Helvetica", "Helvetica-Bold"), ("Times-Roman", "Times-Bold"), ("Courier", "Courier-Bold"))
FORMULAS = ("{} = {n}{} + f({})", "{}({}) = {} / ({n} + {})", "{} = {} · {}²", "{} + {} = {n}{} – {}")
CODE_LINES = (
    "for {} in {}:",
    "    print({})",
    "{} = {}({}, 0)",
    "if ({} > 1) {{",
    "    return {};",
    "$ {} --{} {}.txt",
)


class PlainDocument:
    def __init__(self, file: Path, random: Random) -> None:
        self.random, self.text = random, RandomText(random)
        self.width, self.height = random.choice(PAGE_SIZES)
        self.canvas = Canvas(str(file), (self.width, self.height), invariant=True)
        self.font, self.bold = random.choices(FONTS, [5, 3, 2])[0]
        self.size = random.choice([9, 10, 10, 11, 12])
        self.pitch = self.size * random.choice([1.15, 1.2, 1.2, 1.4, 1.5, 2, 2.4])
        self.gap = self.size * random.choice([0, 0.6, 1.2, 1.2, 2, 4])
        self.left = random.uniform(40, 100)
        self.measure = (self.width - 2 * self.left) * random.choice([1, 1, 0.8, 0.65])
        self.heading_font, self.heading_scale = random.choice(
            [(self.bold, 1), (self.bold, 1.3), (self.font, 1.5), ("", 1)]
        )
        self.has_filler = random.random() < 0.1  # Dashes fill the end of each paragraph, as in a deed.
        self.y, self.block = 0.0, 0

    def write(self) -> None:
        random, head = self.random, self.text.heading(2, 5) * (self.random.random() < 0.4)
        head_y, number_y = random.uniform(25, 62), (self.height - random.uniform(20, 65)) * (random.random() < 0.5)
        head_scale = random.choice([0.8, 1, 1, 1.2])
        parts = [
            self.paragraph,
            self.sentence,
            self.heading,
            self.table,
            self.items,
            self.formula,
            self.code,
            self.contents,
        ]
        for page in range(1, random.choice([1, 1, 2, 6]) + 1):
            self.y = random.choice([95, 110, random.uniform(95, 450)])
            head = self.text.heading(2, 5) if head and random.random() < 0.15 else head
            self.draw(self.left, head_y, head, Label.FURNITURE, scale=head_scale)
            for part in random.choices(parts, [8, 3, 4, 5, 1.5, 1, 0.7, 0.7], k=random.choice([1, 2, 3, 5, 9])):
                if self.y < self.height - 220:
                    self.block += 1
                    (self.columns if random.random() < 0.12 else part)()
                    self.y += self.gap
            if number_y:
                self.draw(self.width / 2, number_y, str(page), Label.FURNITURE)
            self.canvas.showPage()
        self.canvas.save()

    def draw(self, x: float, y: float, text: str, label: Label, font: str = "", scale: float = 1) -> None:
        self.canvas.setFillColor(HexColor(encode_colour(0, label, self.block)))
        self.canvas.setFont(font or self.font, self.size * scale)
        self.canvas.drawString(x, self.height - y, text)

    def wrap(self, text: str, label: Label, indent: float = 0) -> None:
        for line in simpleSplit(text, self.font, self.size, self.measure - indent):
            if self.y < self.height - 80:
                self.draw(self.left + indent, self.y, line.replace("|", "    "), label)
                self.y += self.pitch

    def columns(self) -> None:
        """Write prose or an index in columns."""
        random, left, measure, top = self.random, self.left, self.measure, self.y
        count, gutter, bottom = random.choice([2, 2, 3]), self.size * random.uniform(0.9, 3), top
        part, end = random.choice([self.paragraph, self.paragraph, self.index_entry]), top + random.uniform(0, 500)
        self.measure = (self.width - 2 * left - (count - 1) * gutter) / count
        for column in range(count):
            self.left, self.y = left + column * (self.measure + gutter), top
            while self.y <= min(end, self.height - 100):
                self.block += 1
                part()
            bottom = max(bottom, self.y)
        self.left, self.measure, self.y = left, measure, bottom + self.pitch

    def index_entry(self) -> None:
        pages = ", ".join(str(self.random.randint(1, 500)) for _ in range(self.random.choice([0, 1, 1, 1, 2, 5])))
        separator = ", " if self.font == "Courier" else "|"  # The bar becomes a wide gap.
        text = self.text.heading(1, 4) + separator + pages
        self.wrap(text, Label.CONTENTS_ENTRY, self.random.choice([0, 1]) * self.size)

    def paragraph(self) -> None:
        filler = " " + "-" * self.random.randint(4, 20) if self.has_filler else ""
        self.wrap(self.text.paragraph(1, 4) + filler, Label.PARAGRAPH)

    def sentence(self) -> None:
        short = f"{self.text.heading(1, 3)}: {self.text.name()}", self.text.sentence(3, 12), self.text.phrase(2, 7)
        self.wrap(self.random.choices(short, [2, 5, 1])[0], Label.PARAGRAPH)

    def heading(self) -> None:
        text = self.random.choice(["", "", f"{self.random.randint(1, 14)}. "]) + self.text.heading(1, 5)
        text, self.y = text if self.heading_font else text.upper(), self.y + self.size
        if self.has_filler:
            text = f"{'-' * self.random.randint(3, 12)} {text.upper()} {'-' * self.random.randint(3, 12)}"
        is_centred, width = self.random.random() < 0.2, self.canvas.stringWidth(text, self.font, self.size)
        x = self.left + is_centred * max(self.measure - width, 0) / 2
        self.draw(x, self.y, text, Label.HEADING, self.heading_font, self.heading_scale)
        self.y, self.block = self.y + self.pitch + self.random.uniform(0, 10), self.block + 1
        self.random.choices([self.paragraph, self.table, self.items], [6, 2, 1])[0]()

    def items(self) -> None:
        marker, indent = self.random.choice(["•", "-", "{}.", "({})"]), self.random.uniform(0, 30)
        for number in range(1, self.random.randint(3, 6)):
            self.block += 1
            self.draw(self.left + indent, self.y, marker.format(number), Label.LIST_ITEM)
            self.wrap(self.text.sentence(2, self.random.choice([5, 25])), Label.LIST_ITEM, indent + 2.2 * self.size)

    def contents(self) -> None:
        page, x = 1, self.left + self.measure * self.random.uniform(0.6, 1)
        for _ in range(self.random.randint(4, 9)):
            self.draw(self.left, self.y, self.text.heading(1, 4), Label.CONTENTS_ENTRY)
            self.draw(x, self.y, str(page), Label.CONTENTS_ENTRY)
            page, self.y, self.block = page + self.random.randint(0, 12), self.y + 1.5 * self.size, self.block + 1

    def formula(self) -> None:
        text = self.random.choice(FORMULAS).format(
            *self.random.choices("abcEFkmnPtxy", k=5), n=self.random.randint(2, 9)
        )
        self.draw(self.left + self.random.uniform(30, 180), self.y + self.size, text, Label.EQUATION)
        self.y += self.pitch + 2 * self.size

    def code(self) -> None:
        for line in self.random.choices(CODE_LINES, k=self.random.randint(2, 7)):
            self.draw(self.left, self.y, line.format(*self.text.words(3)), Label.CODE, "Courier")
            self.y += 1.2 * self.size

    def table(self) -> None:
        random = self.random
        table = make_table(self.text, random.choice(list(GENRES)), 5, random.choice([3, 5, 12]))
        step = (self.width - 2 * self.left) * random.uniform(0.6, 1) / (table.columns + 0.7)
        edges = [self.left, *(self.left + step * (column + 1.7) for column in range(table.columns))]
        rules, pitch = random.choice(["", "", "", "header", "rows", "grid"]), self.size * random.uniform(1.2, 2)
        header_font, aligns_right = random.choice([self.font, self.bold]), random.random() < 0.6
        if random.random() < 0.3:
            self.wrap(
                f"{self.text.label('table_labels')} {random.randint(1, 9)}. {self.text.heading(2, 7)}", Label.CAPTION
            )
        self.y += self.size
        for number, row in enumerate([*table.header, *table.body]):
            is_header, self.block = number < len(table.header), self.block + 1
            if self.y < self.height - 90:
                self.table_row(row, edges, is_header, header_font if is_header else self.font, aligns_right)
                top, bottom = (self.height - self.y + self.size / 3 + side * pitch / 2 for side in (1, -1))
                if rules == "grid":
                    self.canvas.grid([x - 3 for x in edges], [top, bottom])
                elif rules == "rows" or (rules and is_header):
                    self.canvas.line(edges[0], bottom, edges[-1], bottom)
                self.y += pitch
        self.y += self.size

    def table_row(
        self, row: list[RandomCell], edges: list[float], is_header: bool, font: str, aligns_right: bool
    ) -> None:
        column = 0
        for cell in row:
            left, right = edges[column], edges[min(column + cell.column_span, len(edges) - 1)] - self.size
            text = next(iter(simpleSplit(cell.text, font, self.size, right - left)), "")
            x = right - self.canvas.stringWidth(text, font, self.size) if aligns_right and cell.is_number else left
            self.draw(x, self.y, text, Label.TABLE_HEADER if is_header else Label.TABLE_BODY, font)
            column += cell.column_span


def generate(seed: int, count: int, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(count):
        PlainDocument(folder / f"plain--{number}.pdf", Random(f"{seed} {number}")).write()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    generate(**vars(parser.parse_args()))

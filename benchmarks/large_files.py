"""Writes the large inputs of `readers` and `scale`: long tables, and files that are just past a default limit."""

import csv
import datetime as dt
import gzip
import random
import tarfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, cycle, islice
from pathlib import Path

import openpyxl  # type: ignore[import-untyped]
import pyarrow as pa
import pyarrow.parquet as pq

from corpus.config import Limits

EXCESS = 1.1  # A file has this many times what its limit allows.
COLUMNS = 6
_WORDS = ["the", "of", "north", "market", "green", "river", "office", "paper", "stone", "light", "garden", "window"]
_SHEET = "xl/worksheets/sheet1.xml"


def _make_date(rng: random.Random) -> dt.date:
    return dt.date(2000, 1, 1) + dt.timedelta(rng.randrange(9000))


def _make_words(rng: random.Random, count: int) -> str:
    return " ".join(rng.choices(_WORDS, k=count)).capitalize()


# Each function makes one row. In "labels", the text before the first number is different in every row.
TABLE_SHAPES: dict[str, Callable[[int, random.Random], list[object]]] = {
    "mixed": lambda k, rng: [
        k, _make_words(rng, 3), _make_words(rng, 1), _make_date(rng), round(rng.uniform(0, 1e4), 2), rng.randrange(100),
    ],
    "numbers": lambda k, rng: [k, *(round(rng.gauss(0, 1000), decimals) for decimals in range(COLUMNS - 1))],
    "labels": lambda k, rng: [
        f"Item {k}", _make_date(rng), _make_words(rng, 6), _make_words(rng, 1), rng.randrange(100), rng.randrange(10),
    ],
}  # fmt: skip


def write_table(file: Path, shape: str, row_count: int) -> Path:
    rng = random.Random(0)
    rows = chain([list[object](_WORDS[-COLUMNS:])], (TABLE_SHAPES[shape](k, rng) for k in range(row_count)))
    if file.suffix == ".csv":
        with file.open("w", newline="") as stream:
            csv.writer(stream).writerows(rows)
    else:
        sheet = (book := openpyxl.Workbook(write_only=True)).create_sheet()
        for row in rows:
            sheet.append(row)
        book.save(file)
    return file


def write_files_past_limits(folder: Path) -> Iterator[Path]:
    """Write the files one by one, and remove each when the next is asked for."""
    limits, rng = Limits(), random.Random(0)
    paragraphs = [f"{_make_words(rng, 80)}." for _ in range(100)]
    paragraph_count = int(EXCESS * limits.characters * len(paragraphs) / sum(map(len, paragraphs)))
    rows, members = int(EXCESS * limits.cells / COLUMNS), int(EXCESS * limits.members)

    def prose(template: str) -> Iterator[str]:
        return map(template.format, islice(cycle(paragraphs), paragraph_count))

    def records() -> Iterator[str]:
        return (f'{{"text": "This is record {k}."}}\n' for k in range(members))

    writers: dict[str, Callable[[Path], object]] = {
        "characters.txt": lambda file: _write_lines(file, prose("{}\n\n")),
        "characters.md": lambda file: _write_lines(file, prose("**Note** {}\n\n")),
        "characters.html": lambda file: _write_lines(file, chain(["<html><body>"], prose("<p>{}</p>\n"))),
        "characters.csv": lambda file: _write_lines(file, prose("1,{}\n")),
        "cells.csv": lambda file: write_table(file, "mixed", rows),
        "cells.xlsx": lambda file: _write_numbers_xlsx(file, rows),
        "records.jsonl": lambda file: _write_lines(file, records()),
        "records.jsonl.gz": lambda file: file.write_bytes(gzip.compress("".join(records()).encode(), 1)),
        "records.parquet": lambda file: pq.write_table(pa.table({"text": list(records())}), file),
        "members.zip": lambda file: _write_zip(file, members),
        "members.tar": lambda file: _write_tar(file, members),
    }
    for name, write in writers.items():
        write(folder / name)
        yield folder / name
        (folder / name).unlink()


def _write_lines(file: Path, lines: Iterable[str]) -> None:
    with file.open("w") as stream:
        stream.writelines(lines)


def _write_numbers_xlsx(file: Path, row_count: int) -> None:
    """Write the sheet's XML directly, because openpyxl takes minutes for millions of cells."""
    openpyxl.Workbook().save(file)
    with zipfile.ZipFile(file) as empty:
        parts = {name: empty.read(name) for name in empty.namelist() if name != _SHEET}
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as package:
        for name, data in parts.items():
            package.writestr(name, data)
        with package.open(_SHEET, "w") as sheet:
            sheet.write(b'<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData>')
            for row in range(1, row_count + 1):
                cells = "".join(f'<c r="{chr(ord("A") + k)}{row}"><v>{row + k}</v></c>' for k in range(COLUMNS))
                sheet.write(f'<row r="{row}">{cells}</row>'.encode())
            sheet.write(b"</sheetData></worksheet>")


def _write_zip(file: Path, count: int) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        for number in range(count):
            archive.writestr(f"{number}.txt", "A text.")


def _write_tar(file: Path, count: int) -> None:
    """Repeat one member, because `tarfile` takes minutes for millions of them."""
    (info := tarfile.TarInfo("a.txt")).size = tarfile.BLOCKSIZE
    member = info.tobuf() + b"a" * info.size
    with file.open("wb") as stream:
        stream.writelines(islice(cycle([member]), count))
        stream.write(bytes(2 * tarfile.BLOCKSIZE))

import pyarrow as pa
import pytest

from corpus.model.document import Annotation, Block, Box, Cell, Document, Value
from corpus.stages.check.checks import check
from tests.support import ENGLISH, structure_of, table_from


def checked(*blocks, **fields):
    document = Document("a.txt", mime="text/plain", blocks=list(blocks), **fields)
    check(document)
    return document


def kinds(document):
    return [warning.kind for warning in document.warnings]


@pytest.mark.parametrize(
    ("total", "expected"),
    [
        ("1,500 | 1,150", []),
        ("1,501 | 1,149", []),
        ("1,600 | 1,150", ["total_mismatch"]),
        ("1,600 | 1,300", ["total_mismatch"] * 2),
    ],
)
def test_a_total_equals_its_rows_within_rounding(total, expected):
    assert (
        kinds(checked(table_from(f"£m | 2023 | 2022\nCash | 1,200 | 900\nStock | 300 | 250\nTotal | {total}")))
        == expected
    )


def test_subtotals_and_averages_raise_no_warning():
    rows = (
        "| Units | Price\nA | 100 | 2.50\nB | 200 | 3.50\nTotal north | 300 | 3.17\nC | 400 | 1.00\nTotal | 700 | 1.93"
    )
    assert kinds(checked(table_from(rows))) == []


def test_a_hole_in_a_grid_is_filled_and_an_overlap_reported():
    holed = checked(
        Block("table", "a\tb\nc", cells=[Cell(0, 0, 1, 1, "a"), Cell(0, 1, 1, 1, "b"), Cell(1, 0, 1, 1, "c")])
    )
    assert ([cell.text for cell in holed.blocks[0].cells], kinds(holed)) == (["a", "b", "c", ""], [])
    assert kinds(checked(Block("table", "a\tb", cells=[Cell(0, 0, 1, 2, "a"), Cell(0, 1, 1, 1, "b")]))) == ["bad_grid"]


def test_a_value_that_does_not_parse_or_is_not_at_its_place_is_dropped():
    good = Value(0, 0, 2, "30", "number", "30")
    values = [good, good._replace(kind="date", value="2021-02-30"), good._replace(start=1), good._replace(block=4)]
    document = checked(Block("paragraph", "30 February"), values=values)
    assert (document.values, kinds(document)) == ([good], ["bad_value", "bad_offset", "bad_offset"])


def test_indices_that_point_nowhere_are_found():
    spans = {"block": [0], "start": [0], "end": [9]}
    tokens = pa.table(spans | {"text": ["word"], "sentence": [3], "head": [0]})
    block = Block("caption", "word", boxes=[Box(2, 0, 0, 1, 1, 0, 4)], caption_of=7)
    document = checked(block, pages=1, annotation=Annotation(tokens, pa.table(spans), pa.table(spans)[:0], []))
    assert kinds(document) == ["bad_index", "bad_offset", "bad_offset", "bad_offset", "bad_index"]
    assert (block.boxes, block.caption_of) == ([], None)


def test_a_name_that_contradicts_the_content_is_reported():
    assert kinds(structure_of(ENGLISH.encode(), "report.pdf")) == ["format_mismatch"]
    assert kinds(structure_of(ENGLISH.encode(), "report.txt")) == []


def test_content_is_shared_out_by_tokens():
    blocks = Block("paragraph", "a b c d e"), Block("heading", "f g"), Block("table", "h\ti"), Block("code", "j")
    assert checked(*blocks).content == (10, 0.5, 0.2, 0.2, 0.1)

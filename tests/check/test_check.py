import pyarrow as pa
import pytest

from corpus.model.document import Annotation, Block, Box, Cell, Document, Value
from corpus.stages.check.checks import check
from tests.support import ENGLISH, structure_of, table_from


def run_check(*blocks, **fields):
    document = Document("a.txt", mime="text/plain", blocks=list(blocks), **fields)
    check([document])
    return document


def warning_kinds(document):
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
        warning_kinds(
            run_check(table_from(f"£m | 2023 | 2022\nCash | 1,200 | 900\nStock | 300 | 250\nTotal | {total}"))
        )
        == expected
    )


def test_subtotals_and_averages_raise_no_warning():
    rows = (
        "| Units | Price\nA | 100 | 2.50\nB | 200 | 3.50\nTotal north | 300 | 3.17\nC | 400 | 1.00\nTotal | 700 | 1.93"
    )
    assert warning_kinds(run_check(table_from(rows))) == []


def test_a_hole_in_a_grid_is_filled_and_an_overlap_is_reported():
    with_hole = run_check(
        Block("table", "a\tb\nc", cells=[Cell(0, 0, 1, 1, "a"), Cell(0, 1, 1, 1, "b"), Cell(1, 0, 1, 1, "c")])
    )
    assert ([cell.text for cell in with_hole.blocks[0].cells], warning_kinds(with_hole)) == (["a", "b", "c", ""], [])
    assert warning_kinds(run_check(Block("table", "a\tb", cells=[Cell(0, 0, 1, 2, "a"), Cell(0, 1, 1, 1, "b")]))) == [
        "bad_grid"
    ]


def test_a_value_with_an_invalid_format_or_wrong_offsets_is_dropped():
    good = Value(0, 0, 2, "30", "number", "30")
    values = [good, good._replace(kind="date", value="2021-02-30"), good._replace(start=1), good._replace(block=4)]
    document = run_check(Block("paragraph", "30 February"), values=values)
    assert (document.values, warning_kinds(document)) == ([good], ["bad_value", "bad_offset", "bad_offset"])


def test_indices_out_of_range_are_reported():
    spans = {"block": [0], "start": [0], "end": [9]}
    tokens = pa.table(spans | {"text": ["word"], "sentence": [3], "head": [0]})
    block = Block("caption", "word", boxes=[Box(2, 0, 0, 1, 1, 0, 4)], caption_of=7)
    document = run_check(block, pages=1, annotation=Annotation(tokens, pa.table(spans), pa.table(spans)[:0], []))
    assert sorted(warning_kinds(document)) == ["bad_index", "bad_index", "bad_offset", "bad_offset", "bad_offset"]
    assert (block.boxes, block.caption_of) == ([], None)


def test_a_bad_annotation_in_a_batch_is_charged_to_its_document():
    def annotated(text, head):
        spans = {"block": [0], "start": [0], "end": [4]}
        tokens = pa.table(spans | {"text": ["word"], "sentence": [0], "head": [head]})
        annotation = Annotation(tokens, pa.table(spans), pa.table(spans)[:0], [])
        return Document("a.txt", mime="text/plain", blocks=[Block("paragraph", text)], annotation=annotation)

    check(documents := [annotated("word", 0), annotated("wo", 0), annotated("word", 1), annotated("word", 0)])
    assert list(map(warning_kinds, documents)) == [[], ["bad_offset", "bad_offset"], ["bad_index"], []]


def test_a_file_extension_that_contradicts_the_content_is_reported():
    assert warning_kinds(structure_of(ENGLISH.encode(), "report.pdf")) == ["format_mismatch"]
    assert warning_kinds(structure_of(ENGLISH.encode(), "report.txt")) == []


def test_content_shares_are_counted_in_tokens():
    blocks = Block("paragraph", "a b c d e"), Block("heading", "f g"), Block("table", "h\ti"), Block("code", "j")
    assert run_check(*blocks).content == (10, 0.5, 0.2, 0.2, 0.1)

"""Tables are parsed in groups of similar cells. Each cell must still get its own value."""

import random
from decimal import Decimal

import pytest

from corpus.model.cells import CellColumns
from corpus.model.document import Box, Cell
from corpus.stages.values.tables import forms
from corpus.stages.values.tables.words import load_table_words
from corpus.store import rows
from corpus.values.lexicon import load_lexicon
from corpus.words import LANGUAGES
from tests.support import structure_of, table_from


def random_number(rng):
    digits = ["".join(rng.choices("000123456789", k=count)) for count in (rng.randint(1, 7), 3, rng.randint(1, 4))]
    number = rng.choice(["{0}", "{0}.{2}", "{0},{2}", "1,{1}", "9.{1},{2}", "{2} {1}", "1.03.{2}"]).format(*digits)
    return rng.choice(["{}", "{}", "-{}", "({})", "$ {}", "{}%", "{} €", "{})", "{} (1)"]).format(number)


@pytest.mark.parametrize("language", ["en", "es"])
@pytest.mark.parametrize("above", ["", "(In millions)"])
def test_a_number_has_the_same_value_by_its_shape_as_by_its_text(monkeypatch, language, above):
    rng = random.Random(0)
    labels = ["Sales", "Per share", "Margin %", "Shares outstanding"]
    lines = "\n".join(f"{rng.choice(labels)}|{random_number(rng)}|{random_number(rng)}" for _ in range(500))
    by_shape = list(table_from(lines, language, above).cells)
    monkeypatch.setattr(forms.CellForms, "_parse_shape", lambda *_: None)
    assert by_shape == list(table_from(lines, language, above).cells)
    assert len({cell.value for cell in by_shape}) > 500


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_scale_of_a_table_is_a_power_of_ten_as_shapes_require(language):
    lexicon = load_lexicon(language)
    scales, currencies = (
        [meaning for entries in lookup.by_first_word.values() for _, meaning in entries]
        for lookup in (load_table_words(language).scales, lexicon.amounts.currencies)
    )
    factors = [*scales, *lexicon.numbers.scale_letters.values(), *(currency.factor for currency in currencies)]
    assert {Decimal(factor).normalize().as_tuple().digits for factor in factors} == {(1,)}


def test_cells_are_the_same_after_they_were_held_in_columns():
    cells = [
        Cell(0, 0, 1, 2, "é", 3, [Box(3, 0.1, 2, 3, 4, 0, 1)], is_header=True),
        Cell(
            1, 0, 1, 1, "5", is_typed=True, kind="number", value="5", ambiguous=False, row_path=["a"], period_months=3
        ),
        Cell(1, 1, 1, 1, ""),
    ]
    columns = CellColumns.from_cells(cells)
    assert (list(columns), columns[-1], columns[1:]) == (cells, cells[-1], cells[1:])


def test_a_table_of_many_batches_is_stored_with_every_value(monkeypatch):
    data = "first,second\n" + "".join(f"{100_000 + k},{k}.25\n" for k in range(30_000))
    batch = rows.to_rows([structure_of(data.encode(), "a.csv", language="en", values__enabled=True)], [""])
    monkeypatch.setattr(rows, "MIN_COMPRESSED_BYTES", 0)
    message = rows.serialise_rows(batch)
    assert len(message) < batch.nbytes / 2
    cells = rows.deserialise_rows(message)["blocks"].flatten().field("cells").flatten()
    assert cells.field("value").to_pylist()[2:] == data.replace(",", "\n").split()[2:]
    assert cells.field("row").to_pylist() == [k // 2 for k in range(60_002)]

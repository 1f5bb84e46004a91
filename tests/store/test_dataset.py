from dataclasses import replace

import duckdb
import polars
import pytest

from corpus.errors import UsageError
from corpus.store.dataset import DatasetFolder
from corpus.store.parts import write_part
from corpus.store.publisher import Publisher
from corpus.store.rows import deserialise_rows, to_document, to_rows
from corpus.store.schema import SCHEMA
from corpus.store.statistics import dataset_statistics
from corpus.store.writer import RowSelection, new_staged_file
from corpus.util.location import Location
from tests.support import EXAMPLES, rows_of, structure_of, table_of


@pytest.fixture
def dataset(tmp_path):
    return DatasetFolder(Location(str(tmp_path)))


def write_staged_file(writer, name):
    file = new_staged_file(writer.staging)
    return file, write_part(file, [to_rows([structure_of(b"Some text.", name)], [""])], {"read": 1.0})


def test_a_document_survives_a_round_trip_through_its_row():
    document = structure_of((EXAMPLES / "biblioteche.pdf").read_bytes())
    document.modified = 1_700_000_000_123_456
    assert to_document(deserialise_rows(to_rows([document], [""]).serialize())) == replace(document, content=None)


def test_a_new_output_is_an_empty_table_to_every_reader(dataset, tmp_path):
    with dataset.writing({}):
        assert table_of(tmp_path).schema == SCHEMA
        assert duckdb.sql(f"from '{tmp_path}/documents/*.parquet'").columns == SCHEMA.names
        assert polars.read_parquet(tmp_path / "documents").columns == SCHEMA.names


def test_small_packs_are_combined_into_few_parts_and_keep_their_timings(dataset, tmp_path):
    with dataset.writing({}) as writer:
        packs, publisher = [write_staged_file(writer, str(number)) for number in range(40)], Publisher(writer)
        for pack in packs:
            publisher.add(*pack)
        publisher.flush()
    assert len(dataset.parts()) <= 3
    assert (len(rows_of(tmp_path)), dataset_statistics(dataset).seconds) == (40, {"read": 40.0})


def test_a_row_is_dropped_by_replacing_its_part(dataset, tmp_path):
    with dataset.writing({}) as writer:
        writer.publish(writer.combine([RowSelection(write_staged_file(writer, name)[0]) for name in "abc"]))
        parts = dataset.parts()
        writer.drop_rows(parts[-1], ["b"])
    assert (dataset.parts(), list(rows_of(tmp_path))) == (parts, ["a", "c"])


def test_a_folder_that_corpus_did_not_write_is_refused_as_output(dataset, tmp_path):
    (tmp_path / "documents").mkdir()
    (tmp_path / "documents" / "mine.pdf").touch()
    with pytest.raises(UsageError, match="did not write"), dataset.writing({}):
        pass


def test_a_dataset_in_a_newer_format_is_refused(dataset, tmp_path):
    (tmp_path / "corpus.json").write_text('{"format": 99, "settings": {}}')
    with pytest.raises(UsageError, match="newer release of Corpus"):
        dataset.settings()

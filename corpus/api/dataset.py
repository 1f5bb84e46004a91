"""A dataset and its documents, as users of Python see them."""

import functools
import io
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from corpus.export.formats import FORMATS, checked_format
from corpus.store import dataset
from corpus.store.record import Record
from corpus.store.selection import Selection, Shard


class Document(Record):
    """All that is known of one input. `document["column"]` gives any column, also one of your own stages."""

    def to_spacy(self, vocab: Any = None) -> Any:
        """One spaCy Doc of the annotated blocks. No model is loaded."""
        from corpus.export.docbin import as_doc

        return as_doc(self, vocab)

    def export(self, format: str, table: str = "tokens") -> bytes:
        """The file that `corpus export` would write. Parquet, CSV and XLSX hold one `table`."""
        if (name := checked_format(format)) in FORMATS:
            return FORMATS[name].head + FORMATS[name].of(self)
        from corpus.export.tables import write_table

        whole, file = self.table(table), io.BytesIO()
        write_table(name, table, whole[:0], lambda then: iter([then(whole)]), file)
        return file.getvalue()


class Dataset:
    """The output of a run, as it was when it was opened. Rows are read when they are asked for, a few at a time."""

    def __init__(self, stored: dataset.Dataset, chosen: Selection) -> None:
        self._stored, self._chosen = stored, chosen

    def __repr__(self) -> str:
        return f"<Dataset {self._stored.root}: {len(self):,} documents>"

    def __len__(self) -> int:
        return len(self._chosen)

    def __iter__(self) -> Iterator[Document]:
        """Those that failed too; see `status`."""
        return (Document(record.row) for record in self._chosen.records())

    def __contains__(self, source: str) -> bool:
        return bool(self._matching(source))

    def __getitem__(self, source: str) -> Document:
        """By its source, or by an end of it that no other has, such as the file's name."""
        if len(found := self._matching(source)) != 1:
            raise KeyError(f"{source} is the end of {len(found)} sources.")
        shard = self._shards[found[0]].of(found)
        assert shard
        return Document(shard.read())

    def table(self, name: str) -> pa.Table:
        """documents, blocks, sentences, tokens, entities, values, cells, references, citations, fields or forms."""
        return self.batches(name).read_all()

    def batches(self, name: str) -> pa.RecordBatchReader:
        """As `table`, for one that is too large for memory."""
        return self._chosen.reader(name)

    def to_spacy(self, vocab: Any = None) -> Iterator[Any]:
        """A Doc for each document that has tokens."""
        return (document.to_spacy(vocab) for document in self if document["token_count"])

    def export(
        self, format: str, folder: str | os.PathLike[str], *, tables: Sequence[str] = (), group_by: str | None = None
    ) -> int:
        """As `corpus export`. Gives the number of documents written."""
        from corpus.export.folder import export

        return export(self._stored, self._chosen, format, Path(folder).expanduser(), tables, group_by).documents

    @functools.cached_property
    def _shards(self) -> dict[str, Shard]:
        return {source: shard for shard in self._chosen.shards for source in shard.sources}

    def _matching(self, end: str) -> list[str]:
        return [end] if end in self._shards else [source for source in self._shards if source.endswith(f"/{end}")]


def open(out: str | os.PathLike[str], *, source: str = "", language: str | Sequence[str] = ()) -> Dataset:
    """With `source`, only the documents that have this in their path; with `language`, only those in it."""
    with dataset.Dataset.reading(os.fspath(out)) as stored:
        return Dataset(stored, Selection(stored.parts(), source, [language] if isinstance(language, str) else language))

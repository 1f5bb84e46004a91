"""`corpus.Document`: a stored row that can also export itself."""

import io
from typing import Any

from corpus.export.formats import FORMATS, validate_format
from corpus.store.record import Record


class Document(Record):
    """Everything that is known about one input. `document["column"]` gives any column, including custom ones."""

    def to_spacy(self, vocab: Any = None) -> Any:
        """Return the annotated blocks as one spaCy Doc. No model is loaded."""
        from corpus.export.docbin import to_doc

        return to_doc(self, vocab)

    def export(self, format: str, table: str = "tokens") -> bytes:
        """Return the file that `corpus export` would write. Parquet, CSV and XLSX hold one `table`."""
        if (name := validate_format(format)) in FORMATS:
            return FORMATS[name].file_header + FORMATS[name].render(self)
        from corpus.export.tables import write_table

        rows, file = self.table(table), io.BytesIO()
        write_table(name, table, rows[:0], lambda transform: iter([transform(rows)]), file)
        return file.getvalue()

"""The formats that there are. Their code is named and not imported, so that `--help` is quick."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from corpus.errors import UsageError

if TYPE_CHECKING:
    from corpus.store.record import Record


class Format(NamedTuple):
    writer: str  # MODULE:FUNCTION
    ending: str
    mime: str
    needs: str | None = None  # the stage without which it would be empty
    has_failures: bool = False  # it can tell of a document that failed
    one_file: str | None = None  # for all documents, in place of one each
    head: bytes = b""  # of that file

    def of(self, record: "Record") -> bytes:
        """Empty where the format has nothing to say of the document."""
        if record.status != "ok" and not self.has_failures:
            return b""
        made: str | bytes = resolve_name(f"{__package__}.{self.writer}")(record)
        return made.encode() if isinstance(made, str) else made


_VRT_HEAD = b"<!-- #vrt positional-attributes: word lemma pos tag morph ref head dep chunk entity -->\n"
FORMATS = {
    "json": Format("whole:as_json", "json", "application/json", has_failures=True),
    "jsonl": Format("whole:as_json", "jsonl", "application/jsonl", has_failures=True, one_file="documents.jsonl"),
    "jsonld": Format("linked:as_jsonld", "jsonld", "application/ld+json"),
    "xml": Format("xml:as_xml", "xml", "application/xml", has_failures=True),
    "html": Format("html:as_html", "html", "text/html"),
    "markdown": Format("markdown:as_markdown", "md", "text/markdown"),
    "text": Format("columns:as_text", "txt", "text/plain"),
    "conllu": Format("columns:as_conllu", "conllu", "text/plain", "annotate"),
    "vrt": Format("columns:as_vrt", "vrt", "text/plain", "annotate", one_file="corpus.vrt", head=_VRT_HEAD),
    "txp": Format("columns:as_txp", "txp", "text/plain", "annotate"),
    "pretxp": Format("columns:as_pretxp", "pretxp", "text/plain"),
    "spacy": Format("docbin:as_docbin", "spacy", "application/octet-stream", "annotate"),
    "bibtex": Format("bibtex:as_bibtex", "bib", "application/x-bibtex", "scholarly"),
}
# These take the flat tables, and make a file of each.
FLAT_FORMATS = {
    "parquet": "application/vnd.apache.parquet",
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
NAMES = (*FORMATS, *FLAT_FORMATS)


def checked_format(name: str) -> str:
    if name.lower() not in NAMES:
        raise UsageError(f"There is no format {name!r}. The formats are {', '.join(NAMES)}.")
    return name.lower()

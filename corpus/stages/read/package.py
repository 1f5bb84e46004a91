"""Reads a ZIP file of XML parts, which is how office formats and EPUB are stored."""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from urllib.parse import unquote

from lxml import etree

from corpus.errors import DocumentError
from corpus.model.text import normalise
from corpus.stages.read.source import Source
from corpus.stages.read.xml import Element, parse_xml

CHUNK_BYTES = 1 << 20
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError)
_METADATA_KEYS = {
    "title": "title", "creator": "author", "initial-creator": "author", "subject": "subject", "keywords": "keywords",
    "keyword": "keywords", "description": "description", "created": "created", "creation-date": "created",
    "modified": "modified", "date": "date", "generator": "producer", "publisher": "publisher", "language": "language",
}  # fmt: skip


class ZipPackage(AbstractContextManager["ZipPackage"]):
    def __init__(self, source: Source) -> None:
        self._zip = zipfile.ZipFile(io.BytesIO(source.data))
        self.names = set(self._zip.namelist())
        size = sum(info.file_size for info in self._zip.infolist())
        allowed = source.config.limits.max_unpacked_bytes(len(source.data))
        if size > allowed:
            raise DocumentError(
                "too_large", f"unpacks to {size / 1e6:,.0f} MB; limits.unpack_ratio allows {allowed / 1e6:,.0f}."
            )

    def __exit__(self, *_: object) -> None:
        self._zip.close()

    def size_of(self, name: str) -> int:
        return self._zip.getinfo(name).file_size

    def read(self, name: str) -> bytes:
        with _explain_errors(name):
            return self._zip.read(name)

    def iter_chunks(self, name: str) -> Iterator[bytes]:
        with _explain_errors(name), self._zip.open(name) as part:
            while chunk := part.read(CHUNK_BYTES):
                yield chunk

    def read_xml(self, name: str) -> Element:
        return parse_xml(self.read(name))

    def read_optional_xml(self, name: str | None) -> Element:
        """Parse an XML part, or return an empty element if the part does not exist."""
        return self.read_xml(name) if name and name in self.names else etree.Element("none")

    def read_relationships(self, name: str) -> dict[str, tuple[str, str]]:
        """Return the parts that an Office part refers to, as {id: (last word of the relationship type, part name)}."""
        folder, file = posixpath.split(name)
        return {
            link.get("Id", ""): (
                link.get("Type", "").rpartition("/")[2],
                self.resolve_reference(name, link.get("Target", "")),
            )
            for link in self.read_optional_xml(posixpath.join(folder, "_rels", f"{file}.rels"))
            if link.get("TargetMode") != "External"
        }

    def resolve_reference(self, name: str, reference: str) -> str:
        """Return the name of the part that a relative `reference` in the part `name` points to."""
        return posixpath.normpath(posixpath.join(posixpath.dirname(name), unquote(reference))).lstrip("/")

    def read_metadata(self, root: Element | None = None) -> dict[str, str]:
        """Return Dublin Core and similar metadata. Elements are matched by their local name, in any namespace."""
        if root is None:
            root = self.read_optional_xml("meta.xml" if "meta.xml" in self.names else "docProps/core.xml")
        values: dict[str, dict[str, None]] = {}
        for element in root.iter(etree.Element):
            if (key := _METADATA_KEYS.get(etree.QName(element).localname)) and (text := normalise(element.text or "")):
                values.setdefault(key, {})[text] = None
        return {key: "; ".join(texts) for key, texts in values.items()}


@contextmanager
def _explain_errors(name: str) -> Iterator[None]:
    try:
        yield
    except KeyError:
        raise DocumentError("corrupt", f"is damaged: its part {name} is missing.") from None
    except ZIP_ERRORS as error:
        raise DocumentError("corrupt", f"is damaged in its part {name}: {error}.") from None
    except RuntimeError:
        raise DocumentError("password", "has a password. Save it without one.") from None

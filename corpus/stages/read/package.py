"""A ZIP file of XML parts: what office formats and EPUB have in common."""

import io
import posixpath
import zipfile
import zlib
from contextlib import AbstractContextManager
from urllib.parse import unquote

from lxml import etree

from corpus.errors import DocumentError
from corpus.model.text import normalise
from corpus.stages.read.source import Source
from corpus.stages.read.xml import Element, parse_xml

ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError)
_METADATA = {
    "title": "title", "creator": "author", "initial-creator": "author", "subject": "subject", "keywords": "keywords",
    "keyword": "keywords", "description": "description", "created": "created", "creation-date": "created",
    "modified": "modified", "date": "date", "generator": "producer", "publisher": "publisher", "language": "language",
}  # fmt: skip


class Package(AbstractContextManager["Package"]):
    def __init__(self, source: Source) -> None:
        self._zip = zipfile.ZipFile(io.BytesIO(source.data))
        self.names = set(self._zip.namelist())
        size, allowed = (
            sum(info.file_size for info in self._zip.infolist()),
            source.config.limits.unpacked_bytes(len(source.data)),
        )
        if size > allowed:
            raise DocumentError(
                "too_large", f"unpacks to {size / 1e6:,.0f} MB; limits.unpack_ratio allows {allowed / 1e6:,.0f}."
            )

    def __exit__(self, *_: object) -> None:
        self._zip.close()

    def read(self, name: str) -> bytes:
        try:
            return self._zip.read(name)
        except KeyError:
            raise DocumentError("corrupt", f"is damaged: its part {name} is missing.") from None
        except ZIP_ERRORS as error:
            raise DocumentError("corrupt", f"is damaged in its part {name}: {error}.") from None
        except RuntimeError:
            raise DocumentError("password", "has a password. Save it without one.") from None

    def xml(self, name: str) -> Element:
        return parse_xml(self.read(name))

    def optional(self, name: str | None) -> Element:
        """An empty element for a part that is not there."""
        return self.xml(name) if name and name in self.names else etree.Element("none")

    def related(self, name: str) -> dict[str, tuple[str, str]]:
        """For an Office part: the last word of the type, and the name, of each part that it refers to, by id."""
        folder, file = posixpath.split(name)
        return {
            link.get("Id", ""): (link.get("Type", "").rpartition("/")[2], self.beside(name, link.get("Target", "")))
            for link in self.optional(posixpath.join(folder, "_rels", f"{file}.rels"))
            if link.get("TargetMode") != "External"
        }

    def beside(self, name: str, reference: str) -> str:
        return posixpath.normpath(posixpath.join(posixpath.dirname(name), unquote(reference))).lstrip("/")

    def metadata(self, root: Element | None = None) -> dict[str, str]:
        """Dublin Core, and the like, by local name."""
        if root is None:
            root = self.optional("meta.xml" if "meta.xml" in self.names else "docProps/core.xml")
        found: dict[str, dict[str, None]] = {}
        for element in root.iter(etree.Element):
            if (key := _METADATA.get(etree.QName(element).localname)) and (text := normalise(element.text or "")):
                found.setdefault(key, {})[text] = None
        return {key: "; ".join(texts) for key, texts in found.items()}

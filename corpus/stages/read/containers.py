"""Files that hold other documents: archives, compressed files, and tables with a text a record."""

import bz2
import gzip
import io
import json
import lzma
import tarfile
import zipfile
from collections.abc import Callable, Iterator, Mapping
from typing import IO, Any, NamedTuple

import pyarrow as pa

from corpus.errors import DocumentError, NotADocumentError
from corpus.stages.read import formats
from corpus.stages.read.package import ZIP_ERRORS

TEXT_COLUMNS = ("text", "content", "body")  # looked for in any letter case, unless read.text_column names one
_DECOMPRESSORS: Mapping[str, Callable[[IO[bytes]], Any]] = {
    formats.GZIP: gzip.open, formats.BZIP2: bz2.open, formats.XZ: lzma.open,
}  # fmt: skip
FORMATS = (formats.ZIP, formats.TAR, formats.PARQUET, formats.JSONL, *_DECOMPRESSORS)
_ERRORS = (*ZIP_ERRORS, tarfile.TarError, lzma.LZMAError, gzip.BadGzipFile, pa.ArrowInvalid)


class Member(NamedTuple):
    name: str
    data: bytes = b""
    is_record: bool = False  # `data` is then a JSON object with a text and its metadata
    entry: int | None = None  # in a ZIP file, whose members are read where they are
    size: int = 0  # of such an entry, or of a member that is too large to be read


def container_format(file: IO[bytes], name: str) -> str | None:
    mime = formats.binary_format(file)
    if mime is None:
        file.seek(0)
        head = file.read(formats.HEAD_BYTES)
        is_object = head.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \r\n").startswith(b"{")
        text = head.decode(json.detect_encoding(head), "ignore") if is_object else ""
        return formats.JSONL if text and formats.text_format(text, name) == formats.JSONL else None
    return mime if mime in FORMATS else None


def members_of(
    file: IO[bytes], mime: str, name: str, text_column: str | None, most_bytes: int, stays: bool
) -> Iterator[Member]:
    """No member is read beyond `most_bytes`. A ZIP file that `stays` where it is gives entries, and no data."""
    file.seek(0)
    try:
        if mime == formats.ZIP:
            yield from _zip_entries(file, most_bytes, stays)
        elif mime == formats.PARQUET:
            yield from _records(_parquet_rows(file), text_column)
        else:
            stream = _DECOMPRESSORS[mime](file) if mime in _DECOMPRESSORS else file
            yield from _in_stream(stream, name, text_column, most_bytes)
    except _ERRORS as error:
        raise DocumentError("corrupt", f"is damaged or cut off: {str(error).rstrip('.')}.") from None


def read_entry(archive: zipfile.ZipFile, entry: int) -> bytes:
    try:
        return archive.read(archive.infolist()[entry])
    except RuntimeError as error:
        if isinstance(error, NotImplementedError):
            raise DocumentError("corrupt", "is compressed by a method that Corpus cannot undo.") from None
        raise DocumentError("password", "has a password in its archive. Unpack it first.") from None
    except ZIP_ERRORS as error:
        raise DocumentError("corrupt", f"is damaged in its archive: {error}.") from None


def _zip_entries(file: IO[bytes], most_bytes: int, stays: bool) -> Iterator[Member]:
    with zipfile.ZipFile(file) as archive:
        for entry, info in enumerate(archive.infolist()):
            if info.is_dir():
                continue
            if stays:
                yield Member(info.filename, entry=entry, size=info.file_size)
            elif info.file_size > most_bytes:
                yield Member(info.filename, size=info.file_size)
            else:
                yield Member(info.filename, read_entry(archive, entry))


def _in_stream(stream: IO[bytes], name: str, text_column: str | None, most_bytes: int) -> Iterator[Member]:
    """A compressed tar or JSONL file is one container, and any other compressed file has one member."""
    inner = container_format(io.BytesIO(stream.read(formats.HEAD_BYTES)), "")
    stream.seek(0)
    if inner == formats.TAR:
        with tarfile.open(fileobj=stream, mode="r|") as archive:
            for info in archive:
                if info.isreg() and info.size > most_bytes:
                    yield Member(info.name, size=info.size)
                elif info.isreg() and (content := archive.extractfile(info)):
                    yield Member(info.name, content.read())
    elif inner == formats.JSONL:
        yield from _records(_json_lines(stream, most_bytes), text_column)
    else:
        data = stream.read(most_bytes + 1)
        stem = name.rpartition(".")[0] or name
        yield Member(stem, data) if len(data) <= most_bytes else Member(stem, size=len(data))


def _json_lines(stream: IO[bytes], most_bytes: int) -> Iterator[dict[str, Any] | bytes | None]:
    """None for an empty line, and the bytes of one that is no object."""
    encoding = json.detect_encoding(stream.read(4))
    stream.seek(0)
    lines = io.TextIOWrapper(stream, encoding, "surrogateescape" if encoding.startswith("utf-8") else "replace")
    while line := lines.readline(most_bytes):
        try:
            record = json.loads(line) if line.strip() else None
        except (ValueError, RecursionError):
            record = line
        yield record if record is None or isinstance(record, dict) else line.encode(errors="replace")


def _parquet_rows(file: IO[bytes]) -> Iterator[dict[str, Any]]:
    import pyarrow.parquet as pq

    for batch in pq.ParquetFile(file).iter_batches(batch_size=256, use_threads=False):
        yield from batch.to_pylist()


def _records(rows: Iterator[dict[str, Any] | bytes | None], text_column: str | None) -> Iterator[Member]:
    """A record is named by its number, from 1. One that cannot be read is still a member, and fails by itself."""
    column = None
    for number, row in enumerate(rows, 1):
        if isinstance(row, bytes):
            yield Member(str(number), row, is_record=True)
        elif row is not None:
            column = column or _text_column(row, text_column)
            others = {key: _as_text(value) for key, value in row.items() if key != column and value is not None}
            record = {"text": _as_text(row.get(column) or ""), "metadata": others}
            yield Member(str(number), json.dumps(record).encode(), is_record=True)


def _text_column(row: Mapping[str, Any], named: str | None) -> str:
    columns = {key.lower(): key for key in row}
    for name in [named] if named else TEXT_COLUMNS:
        if name.lower() in columns:
            return columns[name.lower()]
    listed = ", ".join(list(row)[:12])
    raise NotADocumentError("unsupported", f"has no column {named or 'text'} (it has {listed}). Set read.text_column.")


def _as_text(value: Any) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str).strip('"')
    return text.encode(errors="replace").decode()

"""Renders the image of a page from the source file, in a guarded child process."""

import functools
import hashlib
import io
import threading
from typing import IO, Any, NamedTuple

from actors.guard import Budget, Guard
from actors.protocol import Done, Heartbeat
from corpus.config import Limits
from corpus.errors import DocumentError, UsageError
from corpus.util.location import Location

LONG_SIDE_PIXELS = 2000
_BUDGET = Budget(stall_seconds=20, memory_bytes=4_000_000_000)
_MAX_FILE_BYTES = int(Limits().file_mb * 1e6)


class Wanted(NamedTuple):
    source: str
    sha256: str
    page: int
    file: Location | None = None  # the location of the file, if that differs from `source`
    seconds: float = 0.0


class Picture(NamedTuple):
    jpeg: bytes
    width: float  # in points, like the boxes
    height: float


class Pictures:
    def __init__(self, password: str | None) -> None:
        self._guard, self._lock = Guard(_Drawing(password), _BUDGET), threading.Lock()
        threading.Thread(target=self.draw, args=[Wanted("", "", 0)], daemon=True).start()  # loads the libraries

    def draw(self, wanted: Wanted) -> Picture | str:
        """Return the image of the page, or an error message that completes a sentence beginning with the file."""
        with self._lock:
            answer: Any = self._guard.process(wanted)
        result: Picture | str = answer.result if isinstance(answer, Done) else answer.message
        return result


class _Drawing(NamedTuple):
    password: str | None

    def process(self, item: Wanted, heartbeat: Heartbeat) -> Done:
        from pypdfium2 import PdfiumError

        from corpus.stages.read.images import picture_of
        from corpus.view.draw import open_pdf

        try:
            data = _read_source(item.source, item.sha256, item.file)
            if b"%PDF-" in data[:1024]:
                with open_pdf(data, self.password) as pdf:
                    size = (page := pdf[item.page - 1]).get_size()
                    image = page.render(LONG_SIDE_PIXELS / max(size)).to_pil()
            else:
                image, dpi = picture_of(data, item.page)
                size = image.width * 72 / dpi, image.height * 72 / dpi
                image.thumbnail((LONG_SIDE_PIXELS, LONG_SIDE_PIXELS))
        except (OSError, UsageError):
            return Done("is no longer there, or cannot be read.")
        except PdfiumError as error:
            return Done(f"cannot be drawn: {error}")
        except DocumentError as error:
            return Done(error.message)
        image.convert("RGB").save(file := io.BytesIO(), "JPEG", quality=85)
        return Done(Picture(file.getvalue(), *size))


@functools.lru_cache(maxsize=1)
def _read_source(source: str, sha256: str, file: Location | None) -> bytes:
    """Return the file's bytes, but only if they are what the run read. The boxes would not fit any other version."""
    outer_path, *member_names = [source] if file else source.split("!/")
    with (file or Location.parse(outer_path)).open() as stream:
        content: IO[bytes] = stream
        for container_name, name in zip([outer_path, *member_names], member_names, strict=False):
            content = io.BytesIO(_read_member(content, container_name.rpartition("/")[2], name))
        data = content.read(_MAX_FILE_BYTES)
    if hashlib.sha256(data).hexdigest() != sha256:
        raise DocumentError("changed", "has changed since the run.")
    return data


def _read_member(file: IO[bytes], container_name: str, name: str) -> bytes:
    import zipfile

    from corpus.config import Config
    from corpus.stages.read import containers, mail
    from corpus.stages.read.source import Source
    from corpus.util.timing import StageTimer

    if mime := containers.container_format(file, container_name):
        members = containers.members_of(file, mime, container_name, None, _MAX_FILE_BYTES, stays=True)
    else:
        file.seek(0)
        members = (
            containers.Member(*attachment)
            for attachment in mail.attachments(Source(file.read(), container_name, Config(), StageTimer()))
        )
    for member in members:
        if member.name.removeprefix("./").lstrip("/") == name:
            return member.data if member.entry is None else containers.read_entry(zipfile.ZipFile(file), member.entry)
    raise FileNotFoundError(name)

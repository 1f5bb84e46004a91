"""The picture of a page, drawn from the source file in a guarded process."""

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

PIXELS = 2000  # of the longer side
_BUDGET = Budget(stall_seconds=20, memory_bytes=4_000_000_000)
_MOST_BYTES = int(Limits().file_mb * 1e6)


class Wanted(NamedTuple):
    source: str
    sha256: str
    page: int
    file: Location | None = None  # if it is not at its source
    seconds: float = 0.0


class Picture(NamedTuple):
    jpeg: bytes
    width: float  # in points, as boxes are
    height: float


class Pictures:
    def __init__(self, password: str | None) -> None:
        self._guard, self._lock = Guard(_Drawing(password), _BUDGET), threading.Lock()
        threading.Thread(target=self.draw, args=[Wanted("", "", 0)], daemon=True).start()  # loads the libraries

    def draw(self, wanted: Wanted) -> Picture | str:
        """Or else what is wrong, as the end of a sentence about the file."""
        with self._lock:
            answer: Any = self._guard.process(wanted)
        result: Picture | str = answer.result if isinstance(answer, Done) else answer.message
        return result


class _Drawing(NamedTuple):
    password: str | None

    def process(self, item: Wanted, heartbeat: Heartbeat) -> Done:
        from pypdfium2 import PdfiumError

        from corpus.stages.read.images import picture_of
        from corpus.view.draw import opened_pdf

        try:
            data = _content(item.source, item.sha256, item.file)
            if b"%PDF-" in data[:1024]:
                with opened_pdf(data, self.password) as pdf:
                    size = (page := pdf[item.page - 1]).get_size()
                    image = page.render(PIXELS / max(size)).to_pil()
            else:
                image, dpi = picture_of(data, item.page)
                size = image.width * 72 / dpi, image.height * 72 / dpi
                image.thumbnail((PIXELS, PIXELS))
        except (OSError, UsageError):
            return Done("is no longer there, or cannot be read.")
        except PdfiumError as error:
            return Done(f"cannot be drawn: {error}")
        except DocumentError as error:
            return Done(error.message)
        image.convert("RGB").save(file := io.BytesIO(), "JPEG", quality=85)
        return Done(Picture(file.getvalue(), *size))


@functools.lru_cache(maxsize=1)
def _content(source: str, sha256: str, file: Location | None) -> bytes:
    """Only the very file that the run read, since the boxes would not fit another."""
    outer, *inner = [source] if file else source.split("!/")
    with (file or Location.parse(outer)).open() as stream:
        content: IO[bytes] = stream
        for holder, name in zip([outer, *inner], inner, strict=False):
            content = io.BytesIO(_member(content, holder.rpartition("/")[2], name))
        data = content.read(_MOST_BYTES)
    if hashlib.sha256(data).hexdigest() != sha256:
        raise DocumentError("changed", "has changed since the run.")
    return data


def _member(file: IO[bytes], holder: str, name: str) -> bytes:
    import zipfile

    from corpus.config import Config
    from corpus.stages.read import containers, mail
    from corpus.stages.read.source import Source
    from corpus.util.timing import StageTimer

    if mime := containers.container_format(file, holder):
        members = containers.members_of(file, mime, holder, None, _MOST_BYTES, stays=True)
    else:
        file.seek(0)
        members = (
            containers.Member(*own) for own in mail.attachments(Source(file.read(), holder, Config(), StageTimer()))
        )
    for member in members:
        if member.name.removeprefix("./").lstrip("/") == name:
            return member.data if member.entry is None else containers.read_entry(zipfile.ZipFile(file), member.entry)
    raise FileNotFoundError(name)

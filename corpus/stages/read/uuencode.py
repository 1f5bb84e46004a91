"""Takes uuencoded files out of a text. Old mail, news and EDGAR filings carry their attachments in this way."""

import binascii
import re

# The last lines may be missing if the text was cut off. A line of code then still has its full length.
_FILE = re.compile(
    r"begin (?<![^\n]begin )[0-7]{3,4} +(\S.*)\n+"
    r"((?:M[ -`]{1,62}\n)*+)(?:((?:[ -L`][ -`]{0,62}\n|\n){0,3})end[ \t]*$)?",
    re.MULTILINE,
)


def split_uuencoded(text: str) -> tuple[str, list[tuple[str, bytes]]]:
    """Return the text without its uuencoded files, and the name and the content of each file."""
    files = []

    def take(found: re.Match[str]) -> str:
        if not (lines := (found[2] + (found[3] or "")).splitlines()):
            return found[0]
        files.append((found[1].strip(), b"".join(_decode_line(line) for line in lines if line)))
        return "\n"

    return _FILE.sub(take, text), files


def _decode_line(line: str) -> bytes:
    """The first character is the number of bytes. Some programs add characters after the last byte."""
    size = (ord(line[0]) - ord(" ")) % 64
    return binascii.a2b_uu(line[: 1 + (4 * size + 2) // 3])

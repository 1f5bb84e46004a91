"""Layout on pages that nobody would set."""

import contextlib
import unicodedata
from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from corpus.errors import DocumentError
from tests.support import raw_pdf, structure_of

PLACES = st.sampled_from([-900, 0, 50, 50, 50.01, 120, 200, 300, 310, 599, 1e6]) | st.integers(0, 60).map(
    lambda n: 12 * n
)
TURNS = st.sampled_from(["1 0 0 1"] * 6 + ["0 1 -1 0", "-1 0 0 -1", "1 1 -1 1", "0 0 0 0", "-1 0 0 1", "900 0 0 0.01"])
WORDS = st.sampled_from(
    ["a", "1.", "Total 12 34", "over-", "-", " ", "Table 1: x", "A", "37,507", "word " * 14, "....."]
)
TEXTS = st.builds(
    "BT /F {} Tf {} {:f} {:f} Tm ({}) Tj ET".format,
    st.sampled_from([0, 1, 10, 10, 10, 18, 700]),
    TURNS,
    PLACES,
    PLACES,
    WORDS,
)
SHAPES = st.builds(
    str.format,
    st.sampled_from(
        [
            "{:f} {:f} {:f} {:f} re S",
            "{:f} {:f} {:f} {:f} re f",
            "{0:f} {1:f} m {2:f} {1:f} l S",
            "{0:f} {1:f} m {0:f} {3:f} l S",
        ]
    ),
    *[PLACES] * 4,
)


@given(st.lists(TEXTS | TEXTS | SHAPES, max_size=60))
def test_any_page_gives_sound_blocks_and_invents_no_letter(parts):
    content = "\n".join(parts)
    with contextlib.suppress(DocumentError):
        document = structure_of(raw_pdf(content.encode()), ocr__enabled=False)
        assert not {warning.kind for warning in document.warnings} & {"bad_offset", "bad_grid", "bad_index"}
        text = unicodedata.normalize("NFKC", "".join(block.text for block in document.blocks))
        assert Counter(filter(str.isalnum, text)) <= Counter(content)

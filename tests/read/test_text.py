import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpus.errors import DocumentError
from corpus.model.text import normalise
from tests.support import ENGLISH, ITALIAN, SPANISH, Sheet, structure_of, texts_of


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encoding_and_line_ends_do_not_change_the_text(encoding, newline):
    text = f"{SPANISH}\n \n\n{ITALIAN.replace(' e ', chr(10) + '  e ')}\n".replace("\n", newline)
    assert texts_of(text.encode(encoding)) == [SPANISH, ITALIAN]


def test_an_accent_far_into_a_long_file_is_decoded():
    assert texts_of(f"{ENGLISH}\n\n".encode() * 5000 + "città".encode())[-1] == "città"


def test_content_decides_the_format():
    assert structure_of(Sheet().text(50, 300, ENGLISH).pdf(), "a.txt").mime == "application/pdf"
    assert structure_of(b"A PDF starts with %PDF-1.7, they say.", "a.pdf").mime == "text/plain"


@pytest.mark.parametrize(("data", "kind"), [(b"", "empty"), (b" \n\n ", "empty"), (bytes(range(256)) * 9, "corrupt")])
def test_an_empty_or_corrupt_file_named_pdf_fails(data, kind):
    with pytest.raises(DocumentError) as raised:
        structure_of(data, "a.pdf")
    assert (raised.value.status, raised.value.kind) == ("failed", kind)


def test_too_much_text_is_refused():
    with pytest.raises(DocumentError, match=r"limits\.characters is 10"):
        structure_of(ENGLISH.encode(), limits__characters=10)


def test_normalise_composes_letters_and_removes_control_characters():
    assert normalise(" \x1b[32mo\ufb03ce\x07of\xa0 citta\u0300, co\xadop\ufffe ") == "office of città, coop"


@given(st.text(st.characters(exclude_categories=())))
def test_normalise_is_idempotent_and_its_result_is_encodable(text):
    once = normalise(text)
    assert normalise(once) == once == " ".join(once.encode().decode().split())

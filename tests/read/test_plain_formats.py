import binascii
import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpus.config import Config
from corpus.errors import DocumentError
from corpus.stages.read.attachments import iter_attachments
from corpus.stages.read.delimited import _parse_quoted_rows
from corpus.stages.read.source import Source
from corpus.stages.read.uuencode import split_uuencoded
from corpus.util.timing import StageTimer
from tests.support import ENGLISH, structure_of, texts_of

HEADERS = "From: a@example.org\nTo: b@example.org\n"


def uuencode(name, data):
    lines = b"".join(binascii.b2a_uu(data[start : start + 45]) for start in range(0, len(data), 45))
    return f"begin 644 {name}\n{lines.decode()}`\nend\n"


@given(st.binary(min_size=1, max_size=200))
def test_a_uuencoded_file_is_taken_out_of_its_text(data):
    text, files = split_uuencoded(f"before\n{uuencode('a.bin', data)}after")
    assert (text.split(), files) == (["before", "after"], [("a.bin", data)])


@given(st.lists(st.lists(st.text('a",\n', max_size=4), min_size=2, max_size=3), max_size=4))
def test_quoted_fields_are_read_as_they_were_written(rows):
    csv.writer(file := io.StringIO()).writerows(rows)
    assert list(_parse_quoted_rows(file.getvalue(), ",")) == rows


@pytest.mark.parametrize("later", ['A 12" record', 'A record, 12"'])
def test_a_stray_quotation_mark_does_not_swallow_rows(later):
    text = f'id\ttext\tscore\n1\t"Great\t5\n2\tBad\t1\n3\t{later}\t3'
    assert structure_of(text.encode(), "a.tsv").blocks[0].text == text


@pytest.mark.parametrize(
    "text", ["Bebida;Precio\nCafé;1,50 €\nTé;1,20 €", "Città;Anno\nPisa;2020", "Ciò;un\nsono;dati"]
)
def test_a_short_table_in_windows_1252_is_decoded(text):
    assert structure_of(text.encode("cp1252"), "a.csv").blocks[0].text == text.replace(";", "\t")


def test_columns_of_spaces_are_a_table_but_prose_and_lists_are_not():
    table = "              2023    2022\n             -----   -----\n"
    table += "Fares ....  $ 4,120  $ 3,870\n\nFreight       (905)    210\n"
    assert texts_of(f"{ENGLISH}\n\n{table}".encode())[1] == "\t2023\t2022\nFares\t$ 4,120\t$ 3,870\nFreight\t(905)\t210"
    for text in (
        "*  Sold as it is,     *\n*  with no promise    *\n*  of any kind.       *\n",
        "1.   One thing\n2.   Another\n3.   A third\n",
        "It  was a  long day\nand the  boat  came\nin  late at  last\n",
    ):
        assert "table" not in [block.kind for block in structure_of(text.encode()).blocks]


@given(st.lists(st.lists(st.sampled_from(["x", "12", " ", "   ", "$"]), max_size=9).map("".join), max_size=8))
def test_a_table_in_plain_text_loses_nothing(lines):
    text = "\n".join(["y", *lines])
    document = structure_of(text.encode(), "a.txt", check__enabled=False)
    assert "".join("".join(block.text for block in document.blocks).split()) == "".join(text.split())


def test_mail_labelled_as_latin_1_is_read_as_windows_1252():
    mail = f"{HEADERS}Subject: =?ISO-8859-1?Q?=805?=\nContent-Type: text/plain; charset=iso-8859-1\n\n10–12 €"
    assert texts_of(mail.encode("cp1252")) == ["€5", "10–12 €"]


def test_a_web_archive_is_one_page_without_its_pictures_and_navigation():
    page = f"<nav><a href=3D'/'>Home</a></nav><main><h1>Caf=C3=A9</h1><p>{ENGLISH}</p></main>"
    archive = (
        "From: <Saved by a browser>\nMIME-Version: 1.0\nSubject: Café\nContent-Type: multipart/related; boundary=B\n\n"
        "--B\nContent-Type: text/html; charset=utf-8\nContent-Transfer-Encoding: quoted-printable\n"
        f"Content-Location: https://example.org/\n\n{page}\n"
        "--B\nContent-Type: image/png\nContent-Location: https://example.org/a.png\n\nPNG\n--B--\n"
    ).encode()
    assert texts_of(archive) == ["Café", "Café", ENGLISH]
    assert not list(iter_attachments(Source(archive, "a.mht", Config(), StageTimer())))


def test_flowed_lines_are_joined():
    mail = f"{HEADERS}Content-Type: text/plain; format=flowed; delsp=yes\n\n> The har \n> bour is  \n> open.\n"
    assert texts_of(mail.encode()) == ["> The harbour is open."]


@pytest.mark.parametrize("start", ["", '<?xml version="1.0"?>'])
def test_an_xhtml_fragment_is_html(start):
    assert texts_of(f"{start}<div><p>One</p><p>Two</p></div>".encode()) == ["One", "Two"]


def test_an_html_page_named_pdf_says_so():
    (warning,) = structure_of(b"<html><p>Not found</p></html>", "a.pdf", check__enabled=True).warnings
    assert "HTML page" in warning.message
    with pytest.raises(DocumentError, match="HTML page"):
        structure_of(b"<html><script>go()</script></html>", "a.pdf")

import gzip
import io

import pytest

from corpus.config import Limits
from corpus.errors import NotADocumentError
from corpus.model.document import Document
from corpus.runs.inputs import Input
from corpus.runs.loader import Loader
from corpus.stages.read.containers import detect_container_format, iter_members
from corpus.stages.read.formats import HEAD_BYTES
from corpus.util.location import Location
from tests.read.documents import make_zip
from tests.read.test_plain_formats import HEADERS, uuencode
from tests.read.test_sheet_display import make_book
from tests.runs.test_containers import make_tar, rows_by_path
from tests.support import ENGLISH, corpus

VIDEO = b"\0\0\0\x18ftypmp42" + bytes(range(256)) * 8000


def test_tables_mailboxes_and_filings_give_a_row_for_each_document(tmp_path):
    (inputs := tmp_path / "in").mkdir()
    (inputs / "a.csv").write_text('Reviews\n\nid,Text\n1,"Good, and\ncheap"\n2,\n')
    (inputs / "b.csv").write_text("id,size\n1,2\n3,4\n")
    book = make_book(["code", "text"], [(907, "00000"), "Fine"])
    book.create_sheet("Totals")["A1"] = "sum"
    (drafts := book.copy_worksheet(book.active)).title, drafts.sheet_state = "Drafts", "hidden"
    book.save(inputs / "c.xlsx")
    (inputs / "h.tar").write_bytes(make_tar({"film.mp4": VIDEO, "i.txt": b"Notes"}))
    (inputs / "d.jsonl").write_text('{"id": 1}\n{"text": "Kept"}\n')
    separator = f"From a@example.org Tue Oct  1 09:00:00 2024\n{HEADERS}\n"
    mailbox = f"{separator}One\n>From here\n\n{separator}Two\n\n{uuencode('n.txt', ENGLISH.encode())}"
    (inputs / "e.mbox").write_text(mailbox)
    (inputs / "f.gz").write_bytes(gzip.compress(mailbox.encode()))
    wrap = "<DOCUMENT>\n<TYPE>EX-1\n<FILENAME>{}\n<TEXT>\n{}\n</TEXT>\n</DOCUMENT>\n".format
    files = wrap("m.htm", "<p>Main</p>") + wrap("x.txt", "<PAGE>\nExhibit") + wrap("u.txt", uuencode("u.txt", b"Coded"))
    (inputs / "g.txt").write_text(f"<SEC-DOCUMENT>\n{files}</SEC-DOCUMENT>")
    options = "--config=structure", "--sequential", "--set=read.text_column=text"
    result = corpus("run", inputs, "-o", tmp_path / "out", *options, expect=3)
    assert "read.text_column=NAME" in result.stdout
    rows = rows_by_path(tmp_path / "out", inputs)
    assert {name: row["blocks"][0]["text"] for name, row in rows.items() if row["status"] == "ok"} == {
        "a.csv!/1": "Good, and cheap",
        "b.csv": "id\tsize\n1\t2\n3\t4",
        "c.xlsx!/1": "Fine",
        "d.jsonl!/2": "Kept",
        **{f"{name}!/1.eml": "One From here" for name in ("e.mbox", "f.gz")},
        **{f"{name}!/2.eml": "Two" for name in ("e.mbox", "f.gz")},
        **{f"{name}!/2.eml!/n.txt": ENGLISH for name in ("e.mbox", "f.gz")},
        "h.tar!/i.txt": "Notes",
        "g.txt": "Main",
        "g.txt!/x.txt": "Exhibit",
        "g.txt!/u.txt": "Coded",
    }
    assert dict(rows["c.xlsx!/1"]["metadata"]) == {"code": "00907"}
    assert [warning["message"] for warning in rows["c.xlsx"]["warnings"]] == [
        "Some content could not be read: the sheet “Totals”, which has no column text.",
        "Hidden content is left out: the sheet “Drafts”.",
    ]
    film = rows["h.tar!/film.mp4"]
    assert (film["status"], film["mime"], film["size"]) == ("skipped", "video/mp4", len(VIDEO))
    assert rows["b.csv"]["warnings"][0]["kind"] == "text_column"
    assert rows["d.jsonl!/1"]["error"]["message"] == "1 is a record of d.jsonl that has no column text (it has id)."


def test_a_large_video_is_skipped_before_it_is_loaded(tmp_path):
    with (path := tmp_path / "film.mp4").open("wb") as file:
        file.write(VIDEO)
        file.truncate(10**9)
    item = Input(Location(str(path)), 10**9)
    with pytest.raises(NotADocumentError, match="video/mp4"), Loader(Limits()).open(item, Document(item.source)):
        pytest.fail("The file was opened for reading.")


@pytest.mark.parametrize("pack", [make_tar, make_zip, lambda files: gzip.compress(files["film.mp4"])])
def test_only_the_start_of_a_large_video_is_taken_from_an_archive(pack):
    file = io.BytesIO(pack({"film.mp4": VIDEO}))
    (member,) = iter_members(file, detect_container_format(file, "a"), "a", None, 10**9, read_later=False)
    assert (member.data, member.size, member.is_skipped) == (VIDEO[:HEAD_BYTES], len(VIDEO), True)

import contextlib
import doctest

import pytest
from hypothesis import given
from hypothesis import strategies as st

import corpus
from corpus import textpro
from corpus.textpro import Match, TextPro, TextProError

OLD = "# FILE: a.txt\n# LANGUAGE: it\n# FIELDS: token\tsentence\nVia\t-\nAppia\t-\n#\t<eos>\nAntica\t<eos>\n"
NEW = "# FILE: a.txt\n# FIELDS: token\tentity\nVia\tB-LOC\nAppia\t__NULL__\n\nAntica\t__NULL__\n"


def test_the_example_holds():
    assert doctest.testmod(textpro) == (0, 3)


@pytest.mark.parametrize(("text", "ends"), [(OLD, [3, 4]), (NEW, [2, 3])])
def test_both_dialects_are_read_and_written_back(tmp_path, text, ends):
    (tmp_path / "a.txp").write_text(text + "\n", "utf-8-sig", newline="\r\n")
    table = TextPro.read(tmp_path / "a.txp")
    assert [sentence.stop for sentence in table.sentences()] == ends
    assert str(table) == text


def test_columns_and_keys_are_changed_in_their_places():
    table = TextPro.parse(OLD)
    table.insert(1, "n", range(4))
    table.rename("token", "word")
    table["n"][0] = None
    del table["sentence"]
    table.insert_key(1, "DATE", "2020")
    table.rename_key("FILE", "NAME")
    del table.header["LANGUAGE"]
    assert str(table) == "# NAME: a.txt\n# DATE: 2020\n# FIELDS: word\tn\nVia\t__NULL__\nAppia\t1\n#\t2\n\nAntica\t3\n"
    with pytest.raises(TextProError, match="2 values, for 4 tokens"):
        table["short"] = "ab"


def test_the_longest_match_wins_and_stays_in_its_sentence():
    phrases = {"via": 1, "via appia": 2, "via appia antica": 3, ("appia",): 4}
    assert TextPro.parse(NEW).matches(phrases, fold=True) == [Match(0, 2, 2)]
    assert TextPro.parse(NEW).matches(["via", "Antica"]) == [Match(2, 3, "Antica")]


def test_a_mistake_is_named_with_its_file_and_line(tmp_path):
    (tmp_path / "a.txp").write_text(OLD + "alone\n")
    with pytest.raises(TextProError, match=r"a\.txp: line 8 has 1 columns"):
        TextPro.read(tmp_path / "a.txp")


def test_our_own_export_is_read(mixed):
    document = corpus.open(mixed)["report.html"]
    table = TextPro.parse(document.export("txp").decode())
    assert table["lemma"] == [token.lemma for token in document.tokens]
    assert table.sentences() == [sentence.tokens for sentence in document.sentences]


@given(
    st.lists(st.sampled_from(["# FIELDS: a\tb\n", "# K: v\n", "#", "\t", "\n", "\r", " ", "x", "x\ty\n", "__NULL__"]))
)
def test_any_text_is_refused_or_survives_writing(parts):
    with contextlib.suppress(TextProError):
        table = TextPro.parse("".join(parts))
        again = TextPro.parse(str(table))
        assert (again.header, again.sentences()) == (table.header, table.sentences())
        assert [again[name] for name in again.fields] == [table[name] for name in table.fields]

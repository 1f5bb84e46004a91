import doctest

import pytest
from hypothesis import HealthCheck, given, reject, settings
from hypothesis import strategies as st

import corpus
from corpus import textpro
from corpus.textpro import Match, TextPro, TextProError

EOS_DIALECT = "# FILE: a.txt\n# LANGUAGE: it\n# FIELDS: token\tsentence\nVia\t-\nAppia\t-\n#\t<eos>\nAntica\t<eos>\n"
BLANK_LINE_DIALECT = "# FILE: a.txt\n# FIELDS: token\tentity\nVia\tB-LOC\nAppia\t__NULL__\n\nAntica\t__NULL__\n"


def test_the_docstring_example_passes():
    assert doctest.testmod(textpro) == (0, 3)


@pytest.mark.parametrize(("text", "ends"), [(EOS_DIALECT, [3, 4]), (BLANK_LINE_DIALECT, [2, 3])])
def test_both_dialects_are_read_and_written_back(tmp_path, text, ends):
    (tmp_path / "a.txp").write_text(text + "\n", "utf-8-sig", newline="\r\n")
    table = TextPro.read(tmp_path / "a.txp")
    assert [sentence.stop for sentence in table.sentences()] == ends
    assert str(table) == text


def test_editing_columns_and_header_keys_keeps_their_order():
    table = TextPro.parse(EOS_DIALECT)
    table.insert(1, "n", range(4))
    table.rename("token", "word")
    table["n"][0] = None
    del table["sentence"]
    table.insert_key(1, "DATE", "2020")
    table.rename_key("FILE", "NAME")
    del table.header["LANGUAGE"]
    assert str(table) == "# NAME: a.txt\n# DATE: 2020\n# FIELDS: word\tn\nVia\t__NULL__\nAppia\t1\n#\t2\n\nAntica\t3\n"
    with pytest.raises(TextProError, match="2 values, but the table has 4 tokens"):
        table["short"] = "ab"


def test_the_longest_match_wins_and_stays_in_its_sentence():
    phrases = {"via": 1, "via appia": 2, "via appia antica": 3, ("appia",): 4}
    assert TextPro.parse(BLANK_LINE_DIALECT).matches(phrases, fold=True) == [Match(0, 2, 2)]
    assert TextPro.parse(BLANK_LINE_DIALECT).matches(["via", "Antica"]) == [Match(2, 3, "Antica")]


def test_a_parse_error_names_the_file_and_line(tmp_path):
    (tmp_path / "a.txp").write_text(EOS_DIALECT + "alone\n")
    with pytest.raises(TextProError, match=r"a\.txp: line 8 has 1 columns"):
        TextPro.read(tmp_path / "a.txp")


def test_the_txp_export_can_be_parsed(mixed):
    document = corpus.open(mixed)["report.html"]
    table = TextPro.parse(document.export("txp").decode())
    assert table["lemma"] == [token.lemma for token in document.tokens]
    assert table.sentences() == [sentence.tokens for sentence in document.sentences]


@pytest.mark.parametrize(
    ("table", "message"),
    [(TextPro({}, {"FILE": "a.txt"}), "without columns"), (TextPro({"token": ["a"]}, {"A\nB": "c"}), "header line")],
)
def test_a_table_that_could_not_be_read_back_is_not_written(tmp_path, table, message):
    with pytest.raises(TextProError, match=message):
        table.write(tmp_path / "a.txp")
    assert not (tmp_path / "a.txp").exists()


@settings(suppress_health_check=[HealthCheck.filter_too_much])
@given(
    st.lists(st.sampled_from(["# FIELDS: a\tb\n", "# K: v\n", "#", "\t", "\n", "\r", " ", "x", "x\ty\n", "__NULL__"]))
)
def test_any_text_that_parses_is_written_and_read_back_unchanged(parts):
    try:
        table = TextPro.parse("".join(parts))
    except TextProError:
        reject()  # Hypothesis fails the test if every example is rejected.
    reread = TextPro.parse(str(table))
    assert (reread.header, reread.sentences()) == (table.header, table.sentences())
    assert [reread[name] for name in reread.fields] == [table[name] for name in table.fields]

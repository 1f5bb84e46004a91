import contextlib
import csv
import re
import shutil
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import corpus as api
from corpus.errors import UsageError
from corpus.search import database, matching
from corpus.search.concordance import concordance, frequencies
from corpus.search.query import parse
from corpus.store.dataset import Dataset
from corpus.store.selection import Selection
from corpus.util.location import Location
from tests.support import corpus


def chosen(out, *filters):
    return Selection(Dataset(Location(str(out))).parts(), *filters)


def matches(out, query, *filters):
    return [hit.match for hit in concordance(chosen(out, *filters), query, None).hits]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("FERRIES", ["ferries"]),
        ("lemma:sell", ["sold"]),
        ("ferr*|speaks", ["speaks", "ferries"]),
        ("pos:adj page", ["first page", "second page"]),
        ("the * page", ["The first page", "the second page"]),
        ("to entity:ORG", ["to Acme Limited"]),
        ("entity:ORG pos:PROPN", []),
        ("morph:Number=Plur pos:AUX", ["ferries were"]),
        ('"the" "page"', []),
        ('"the"%c []{0,2} [lemma="page|harbour" & pos!="VERB"]', ["The first page", "the harbour", "the second page"]),
        ('[lemma="sell"] []* [entity="MONEY"]+', ["sold to Acme Limited for $40 million"]),
        ("harbour . on", []),
        ("o'clock'; --", []),
    ],
)
def test_a_query_finds_what_it_says(mixed, query, found):
    assert matches(mixed, query, "ferries") == found


def test_a_hit_has_its_place_and_its_context(mixed):
    (hit,) = concordance(chosen(mixed, "ferries"), "lemma:ferry", 5, width=9).hits
    assert hit[1:5] == (2, "page the ", "ferries", " were sol")
    assert api.open(mixed)[hit.source].blocks[hit.block].text[hit.start : hit.end] == "ferries"


def test_hits_come_in_one_order_however_they_are_fetched(mixed, monkeypatch):
    whole = concordance(chosen(mixed), "pos:NOUN", None)
    assert whole.total == len(whole.hits) == api.open(mixed).table("tokens")["pos"].to_pylist().count("NOUN")
    monkeypatch.setattr(matching, "PARTS_AT_ONCE", 1)
    assert concordance(chosen(mixed), "pos:NOUN", 40, 30) == whole._replace(hits=whole.hits[30:70])


STEPS = {'[pos="NOUN"]': "n", '[pos="DET"]': "d", '[pos="ADJ"|pos="NOUN"]': "[an]", '[pos!="NOUN"]': "[^n]", "[]": "."}


@given(
    st.lists(
        st.tuples(st.sampled_from(list(STEPS)), st.sampled_from(["", "", "?", "+", "{0,2}", "{2}"])),
        min_size=1,
        max_size=3,
    )
)
def test_sequences_match_as_regular_expressions_do(mixed, steps):
    pattern, expected = re.compile("".join(STEPS[step] + times for step, times in steps)), []
    if pattern.fullmatch(""):
        return
    document = api.open(mixed)["report.html"]
    for sentence in document.sentences:
        tokens, reached = document.tokens[sentence.tokens.start : sentence.tokens.stop], 0
        tape = "".join({"NOUN": "n", "DET": "d", "ADJ": "a", None: "?"}.get(token.pos, "x") for token in tokens)
        for first in range(len(tape)) if "?" not in tape else ():
            end = max((end for end in range(first, len(tape) + 1) if pattern.fullmatch(tape, first, end)), default=0)
            expected += [(sentence.block, tokens[first].start, tokens[end - 1].end)] * (end > reached)
            reached = max(reached, end)
    tagged = {token.block for token in document.tokens if token.pos}
    hits = concordance(chosen(mixed, "report.html"), " ".join(map("".join, steps)), None).hits
    assert [hit[-3:] for hit in hits if hit.block in tagged] == expected


@given(st.lists(st.sampled_from([*"[]\"=!&|{}*?+,:\\' ()a1", "lemma", "%c", "pos=", '"a"', "\0"]), max_size=12))
def test_any_query_is_answered_or_refused_in_words(mixed, parts):
    with contextlib.suppress(UsageError):
        parse("".join(parts))
        found = concordance(chosen(mixed, "ferries"), "".join(parts), 3)
        assert len(found.hits) == min(found.total, 3)


@pytest.mark.parametrize(
    ("query", "message"),
    [("lema:be", "Did you mean lemma"), ("[lemma=be]", "Cannot read"), ("[]?", "must be there"), ('"a("', "missing")],
)
def test_a_wrong_query_says_why(mixed, query, message):
    with pytest.raises(UsageError, match=message):
        matches(mixed, query)


def test_frequencies_agree_with_the_tables(mixed):
    def counts(query, attribute):
        return {row[attribute]: row["count"] for row in frequencies(chosen(mixed), query, attribute).to_pylist()}

    tokens, entities = (api.open(mixed).table(name).to_pylist() for name in ("tokens", "entities"))
    assert counts("", "word") == Counter(token["text"].lower() for token in tokens)
    assert counts("pos:VERB", "lemma") == Counter(token["lemma"] for token in tokens if token["pos"] == "VERB")
    assert counts("entity:*", "entity") == Counter(entity["label"] for entity in entities)
    assert counts("entity:*", "source") == Counter(entity["source"] for entity in entities)


def test_sql_joins_flat_tables_in_a_folder_of_any_name(mixed, tmp_path):
    out = shutil.copytree(mixed, tmp_path / "it's [a] language=x*")
    statement = """select d.language, value from cells join documents d using (source)
        where row_label = 'Revenue' and source in (select source from dataset) order by number"""
    with database.sql(chosen(out, "", ["en"]), statement) as result:
        assert result.read_all().to_pydict() == {"language": ["en", "en"], "value": ["30100000", "37507000"]}


def test_the_command_prints_lines_or_csv(mixed):
    done = corpus("search", mixed, "lemma:ferry", "--source", "<b>")
    assert re.fullmatch(r"ferries <b>\.pdf p\. 2 +On the second page the ferries were sold.*\n", done.stdout)
    assert done.stderr.startswith("1 hit in 1 document")
    done = corpus("search", mixed, "--sql", "select text from blocks where text like '=%'", "--csv")
    assert [row["text"][:5] for row in csv.DictReader(done.stdout.splitlines())] == ["'=SUM"]
    assert len(corpus("search", mixed, "--count", "pos", "--limit", 3).stdout.splitlines()) == 4
    assert corpus("search", mixed, "zebra", "--csv").stdout.startswith('"source","page","left"')

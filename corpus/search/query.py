"""Reads a query: plain (`lemma:sell pos:DET harb*`), or in CQL (`[lemma="sell"] []{0,3} "harbours?"`)."""

import difflib
import re
from collections.abc import Iterator
from typing import NamedTuple

from corpus.errors import UsageError
from corpus.model.text import normalise

ATTRIBUTES = ("word", "lemma", "pos", "tag", "morph", "dep", "chunk", "entity")
SPANS = ("chunk", "entity")  # their tags have B- or I- before the label
MOST_TIMES, MOST_STEPS = 50, 16
_STRING = r'"(?:[^"\\]|\\.)*"(?: ?%c)?'
_TEST = rf"(\w+) ?(!?=) ?({_STRING})"
_STEP = re.compile(
    rf"(?:\[ ?(?P<tests>{_TEST}(?: ?[&|] ?{_TEST})*)? ?\]|(?P<string>{_STRING}))"
    r"(?P<times>[?*+]|\{ ?\d{1,4} ?(?:, ?\d{0,4} ?)?\})? ?"
    r'|(?P<plain>[^ \["]+)(?: |$)'
)
_NAMED = re.compile(r"([a-z]+)[:=](?!//)(.+)", re.IGNORECASE)
_SPECIAL = re.compile(r"[][\\.^$*+?{}|()]")


class Test(NamedTuple):
    attribute: str
    pattern: str  # a regular expression, for the whole value
    ignores_case: bool = False
    is_negated: bool = False

    @property
    def literal(self) -> str | None:
        """The one text that it matches, if that is plain to see."""
        return None if _SPECIAL.search(self.pattern) else self.pattern


class Step(NamedTuple):
    """Some tokens in a row, each of which passes all the tests of one of `choices`. With no choices, any token does."""

    choices: tuple[tuple[Test, ...], ...] = ()
    least: int = 1
    most: int = 1
    takes_all: bool = False  # it does not stop while another token would pass


def parse(query: str) -> list[Step]:
    text, at, steps = normalise(query.replace("“", '"').replace("”", '"')), 0, list[Step]()
    while at < len(text):
        if not (found := _STEP.match(text, at)):
            raise UsageError(f'Cannot read the query from {text[at : at + 30]!r} on. A step is like [lemma="be"].')
        steps += _plain(found["plain"]) if found["plain"] else [_formal(found)]
        at = found.end()
    if not any(step.least for step in steps):
        raise UsageError("The query needs something that must be there, such as a word or lemma:WORD.")
    if len(steps) > MOST_STEPS:
        raise UsageError(f"The query has {len(steps)} steps, and may have {MOST_STEPS}.")
    return steps


def attribute_of(name: str, known: tuple[str, ...] = ATTRIBUTES) -> str:
    if name.lower() not in known:
        nearest = difflib.get_close_matches(name.lower(), known, n=1)
        raise UsageError(
            f"There is no attribute {name}. "
            + (f"Did you mean {nearest[0]}?" if nearest else f"There are {', '.join(known)}.")
        )
    return name.lower()


def _plain(text: str) -> Iterator[Step]:
    named = _NAMED.fullmatch(text)
    attribute, value = (attribute_of(named[1]), named[2]) if named else ("word", text)
    pattern = _SPECIAL.sub(lambda own: {"*": ".*", "|": "|"}.get(own[0], f"\\{own[0]}"), value)
    if text == "*":
        yield Step()
    elif attribute in SPANS:
        yield Step(((Test(attribute, f"B-(?:{pattern})" if "|" in value else f"B-{pattern}", True),),))
        yield Step(((Test(attribute, "I-.*"),),), 0, MOST_TIMES, takes_all=True)
    else:
        yield Step(
            ((Test(attribute, rf"(?:.*\|)?(?:{pattern})(?:\|.*)?" if attribute == "morph" else pattern, True),),)
        )


def _formal(found: re.Match[str]) -> Step:
    choices: list[list[Test]] = []
    tests = f"word={found['string']}" if found["string"] else found["tests"] or ""
    for joint, name, sign, string in re.findall(rf"([&|]?) ?{_TEST}", tests):
        attribute, pattern = attribute_of(name), string[1 : string.rindex('"')].replace('\\"', '"')
        pattern = f"(?:[BI]-)?(?:{pattern})" if attribute in SPANS else pattern
        choices += [[]] * (joint != "&")
        choices[-1].append(Test(attribute, pattern, string.endswith("%c"), sign == "!="))
    times = found["times"] or "{1}"
    bounds = {"?": "0,1", "*": "0,", "+": "1,"}.get(times, times[1:-1]).replace(" ", "").split(",")
    least, most = int(bounds[0]), int(bounds[-1] or MOST_TIMES)
    if not least <= most <= MOST_TIMES:
        raise UsageError(f"In {times}, the first number may be at most the second, and that at most {MOST_TIMES}.")
    return Step(tuple(map(tuple, choices)), least, most)

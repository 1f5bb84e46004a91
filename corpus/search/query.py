"""Parses a query in plain syntax (`lemma:sell pos:DET harb*`) or in CQL (`[lemma="sell"] []{0,3} "harbours?"`)."""

import difflib
import re
from collections.abc import Iterator
from typing import NamedTuple

from corpus.errors import UsageError
from corpus.model.text import normalise

ATTRIBUTES = ("word", "lemma", "pos", "tag", "morph", "dep", "chunk", "entity")
SPAN_ATTRIBUTES = ("chunk", "entity")  # Their tags have B- or I- before the label.
MAX_REPEATS, MAX_STEPS = 50, 16
_STRING = r'"(?:[^"\\]|\\.)*"(?: ?%c)?'
_CONDITION = rf"(\w+) ?(!?=) ?({_STRING})"
_STEP = re.compile(
    rf"(?:\[ ?(?P<conditions>{_CONDITION}(?: ?[&|] ?{_CONDITION})*)? ?\]|(?P<string>{_STRING}))"
    r"(?P<quantifier>[?*+]|\{ ?\d{1,4} ?(?:, ?\d{0,4} ?)?\})? ?"
    r'|(?P<plain>[^ \["]+)(?: |$)'
)
_ATTRIBUTE_AND_VALUE = re.compile(r"([a-z]+)[:=](?!//)(.+)", re.IGNORECASE)
_REGEX_METACHARACTER = re.compile(r"[][\\.^$*+?{}|()]")


class TokenCondition(NamedTuple):
    attribute: str
    pattern: str  # a regular expression that must match the whole value
    ignores_case: bool = False
    is_negated: bool = False

    @property
    def literal(self) -> str | None:
        """Return the pattern if it is plain text without metacharacters, or else None."""
        return None if _REGEX_METACHARACTER.search(self.pattern) else self.pattern


class QueryStep(NamedTuple):
    """One element of a query, which matches between `min_repeats` and `max_repeats` consecutive tokens.

    A token matches if it meets all conditions of one of the `alternatives`. If there are none, every token matches.
    """

    alternatives: tuple[tuple[TokenCondition, ...], ...] = ()
    min_repeats: int = 1
    max_repeats: int = 1
    is_possessive: bool = False  # A possessive step does not stop while the next token matches too.


def parse_query(query: str) -> list[QueryStep]:
    text, position, steps = normalise(query.replace("“", '"').replace("”", '"')), 0, list[QueryStep]()
    while position < len(text):
        if not (match := _STEP.match(text, position)):
            raise UsageError(
                f"Cannot parse the query at {text[position : position + 30]!r}. "
                'Write each step like lemma:be or [lemma="be"].'
            )
        if match["plain"]:
            steps += _parse_plain_step(match["plain"])
        else:
            steps.append(_parse_cql_step(match))
        position = match.end()
    if not any(step.min_repeats for step in steps):
        raise UsageError("The query needs at least one step that is not optional, such as a word or lemma:WORD.")
    if len(steps) > MAX_STEPS:
        raise UsageError(f"The query has {len(steps)} steps, but at most {MAX_STEPS} are allowed.")
    return steps


def validate_attribute(name: str, known: tuple[str, ...] = ATTRIBUTES) -> str:
    """Return the attribute's name in lower case, or raise UsageError if it is not in `known`."""
    if name.lower() not in known:
        suggestions = difflib.get_close_matches(name.lower(), known, n=1)
        raise UsageError(
            f"There is no attribute {name}. "
            + (f"Did you mean {suggestions[0]}?" if suggestions else f"The attributes are {', '.join(known)}.")
        )
    return name.lower()


def _parse_plain_step(text: str) -> Iterator[QueryStep]:
    match = _ATTRIBUTE_AND_VALUE.fullmatch(text)
    attribute, value = (validate_attribute(match[1]), match[2]) if match else ("word", text)
    pattern = _REGEX_METACHARACTER.sub(lambda symbol: {"*": ".*", "|": "|"}.get(symbol[0], f"\\{symbol[0]}"), value)
    if text == "*":
        yield QueryStep()
    elif attribute in SPAN_ATTRIBUTES:
        yield QueryStep(((TokenCondition(attribute, f"B-(?:{pattern})" if "|" in value else f"B-{pattern}", True),),))
        yield QueryStep(((TokenCondition(attribute, "I-.*"),),), 0, MAX_REPEATS, is_possessive=True)
    else:
        if attribute == "morph":  # The pattern may match any of the features, which are separated by "|".
            pattern = rf"(?:.*\|)?(?:{pattern})(?:\|.*)?"
        yield QueryStep(((TokenCondition(attribute, pattern, True),),))


def _parse_cql_step(match: re.Match[str]) -> QueryStep:
    alternatives: list[list[TokenCondition]] = []
    conditions = f"word={match['string']}" if match["string"] else match["conditions"] or ""
    for connective, name, operator, string in re.findall(rf"([&|]?) ?{_CONDITION}", conditions):
        attribute, pattern = validate_attribute(name), string[1 : string.rindex('"')].replace('\\"', '"')
        if attribute in SPAN_ATTRIBUTES:
            pattern = f"(?:[BI]-)?(?:{pattern})"
        if connective != "&":
            alternatives.append([])
        alternatives[-1].append(TokenCondition(attribute, pattern, string.endswith("%c"), operator == "!="))
    quantifier = match["quantifier"] or "{1}"
    bounds = {"?": "0,1", "*": "0,", "+": "1,"}.get(quantifier, quantifier[1:-1]).replace(" ", "").split(",")
    min_repeats, max_repeats = int(bounds[0]), int(bounds[-1] or MAX_REPEATS)
    if not min_repeats <= max_repeats <= MAX_REPEATS:
        raise UsageError(
            f"In {quantifier}, the minimum must not exceed the maximum, and neither may exceed {MAX_REPEATS}."
        )
    return QueryStep(tuple(map(tuple, alternatives)), min_repeats, max_repeats)

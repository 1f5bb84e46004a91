"""Applies rules to a text, and chooses among what they find."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from corpus.stages.fields.normalise import ValueReader, decimal_text, normalised
from corpus.stages.fields.patterns import Pattern
from corpus.stages.fields.template import Field, Rule, Template
from corpus.stages.fields.text import Span, Text, without_accents

LOOK_BACK = 160  # characters, for a pattern that stands before something
_CAPTURE = re.compile(r"\{(\d+)(?::(\w+))?\}")


class Candidate(NamedTuple):
    start: int
    end: int
    value: str
    rule: int  # from 1
    doubts: tuple[str, ...] = ()

    def doubted(self, reason: str) -> "Candidate":
        return self._replace(doubts=(*self.doubts, reason))


class Finder:
    """One template on one document. `notes` says what each rule did."""

    def __init__(self, template: Template, text: Text, read: ValueReader) -> None:
        self.text, self._read = text, read
        self.notes: list[str] = []
        self.sections: dict[str | None, Span | None] = {None: (0, len(text.plain))}
        for name, section in template.sections.items():
            opening = self.search(section.start, (0, len(text.plain))) if section.start else (0, 0)
            if opening:
                limit = min(opening[0] + (section.length or len(text.plain)), len(text.plain))
                closing = self.search(section.end, (opening[1], limit))
                opening = opening[0], closing[0] if closing else limit
            self.sections[name] = opening

    def matches(self, pattern: Pattern, span: Span) -> Iterator[re.Match[str]]:
        """Their offsets count from the start of the span, where ^ matches."""
        return pattern.regex.finditer(self.text.view(pattern.layers)[span[0] : span[1]])

    def search(self, pattern: Pattern | None, span: Span) -> Span | None:
        found = next(self.matches(pattern, span), None) if pattern else None
        return found and (span[0] + found.start(), span[0] + found.end())

    def stands_before(self, pattern: Pattern | None, offset: int, limit: int = 0) -> bool:
        start = max(offset - LOOK_BACK, limit)
        return bool(pattern and any(own.end() == offset - start for own in self.matches(pattern, (start, offset))))

    def hits(self, rule: Rule, span: Span | None) -> Iterator[dict[int, Span]]:
        """For each match that the rule's conditions allow, its captures by their numbers; without any, all of it."""
        if span is None:
            return
        stretches = [span]
        if rule.when:
            sentences = (self.text.sentence_at(span[0] + own.start()) for own in self.matches(rule.when, span))
            stretches = [(max(start, span[0]), min(end, span[1])) for start, end in dict.fromkeys(sentences)]
        for start, end in stretches:
            for found in self.matches(rule.find, (start, end)):
                captures = {int(name[1:]): found.span(name) for name, own in found.groupdict().items() if own}
                whole = {} if found.re.groupindex or not found[0] else {1: found.span()}
                spans = {k: _trimmed(found.string, *own, start) for k, own in (captures or whole).items()}
                if not spans:
                    continue
                sentence = self.text.sentence_at(min(spans.values())[0])
                if self.search(rule.unless, sentence) or self.stands_before(rule.not_after, start + found.start()):
                    self.notes.append(f"passed over {self.text.printed[slice(*min(spans.values()))]!r}, as told")
                else:
                    yield spans

    def candidates(self, field: Field, places: dict[str | None, Span | None]) -> list[Candidate]:
        """Those of the first rule that has any. `places` has the sections that are an item's own."""
        for number, rule in enumerate(field.rules, 1):
            section = rule.section or field.section
            if (span := (self.sections | places).get(section)) is None:
                self.notes.append(f"rule {number}: the section {section} is not there")
                continue
            found = [own for spans in self.hits(rule, span) for own in self._valued(field, rule, number, spans)]
            self.notes.append(f"rule {number}: {', '.join(own.value for own in found) or 'nothing'}")
            if found:
                return [own.doubted("the rule is marked doubtful") if rule.doubtful else own for own in found]
        return []

    def choose(self, field: Field, found: Sequence[Candidate]) -> list[Candidate]:
        distinct: dict[str, Candidate] = {}
        for own in found:
            distinct.setdefault(re.sub(r"[ ,]|\.$", "", without_accents(own.value).lower()), own)
        if field.pick == "all" or not found:
            return list(distinct.values())
        if field.pick == "sum" and len(distinct) > 1:
            total = decimal_text(sum((Decimal(own.value) for own in distinct.values()), Decimal()))
            return [found[0]._replace(value=total).doubted(f"the sum of {len(distinct)} amounts")]
        if field.pick == "largest_amount":
            return [max(found, key=self._amount_near)]
        if field.pick == "only" and len(distinct) > 1:
            return [found[0].doubted(f"also found: {', '.join(own.value for own in [*distinct.values()][1:4])}")]
        return [found[-1 if field.pick == "last" else 0]]

    def _amount_near(self, candidate: Candidate) -> Decimal:
        """The last amount before it in its sentence, or else the first after it."""
        start, end = self.text.sentence_at(candidate.start)
        near = [*reversed(self.text.values_in(start, candidate.start)), *self.text.values_in(candidate.start, end)]
        return next((Decimal(value.value) for _, value in near if value.kind == "money"), Decimal())

    def _valued(self, field: Field, rule: Rule, number: int, spans: dict[int, Span]) -> Iterator[Candidate]:
        def capture(found: re.Match[str]) -> str:
            span = spans.get(int(found[1]))
            return (span and normalised(self.text, *span, found[2] or "text", self._read)[0]) or ""

        if rule.value:
            value = " ".join(_CAPTURE.sub(capture, rule.value).split())
            yield Candidate(min(spans.values())[0], max(spans.values())[1], field.replaced(value), number)
            return
        for start, end in sorted(spans.values()):
            if kind := field.kind_of(self.text.plain[start:end]):
                yield Candidate(start, end, kind, number)
                continue
            own, in_doubt = normalised(self.text, start, end, field.type, self._read)
            if own is None:
                self.notes.append(f"{self.text.printed[start:end]!r} is no {field.type}")
                continue
            doubts = ("it may be read in two ways, or its words and figures differ",) if in_doubt else ()
            yield Candidate(start, end, field.replaced(own), number, doubts)


def _trimmed(text: str, start: int, end: int, offset: int) -> Span:
    return offset + start, offset + start + (len(text[start:end].rstrip()) or end - start)

"""Applies the rules of a template to a text, and chooses among the candidates that they find."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from corpus.stages.fields.normalise import format_decimal, normalise_value
from corpus.stages.fields.patterns import CompiledPattern
from corpus.stages.fields.template import CAPTURE_REFERENCE, FieldSpec, RuleSpec, Template
from corpus.stages.fields.text import DocumentText, Span, strip_accents

MAX_LOOKBEHIND = 160  # characters that are searched for a pattern which must end just before a position


class FieldCandidate(NamedTuple):
    """A possible value of a field, with its offsets in the `DocumentText`."""

    start: int
    end: int
    value: str
    rule_number: int  # counts from 1
    review_reasons: tuple[str, ...] = ()

    def flag_for_review(self, reason: str) -> "FieldCandidate":
        """Return a copy with one more reason for review."""
        return self._replace(review_reasons=(*self.review_reasons, reason))


class TemplateMatcher:
    """Matches one template against one document. `notes` records what each rule did."""

    def __init__(self, template: Template, text: DocumentText) -> None:
        self.text = text
        self.notes: list[str] = []
        length = len(text.plain)
        # The key None stands for the whole text. The value None means that the document lacks the section.
        self.sections: dict[str | None, Span | None] = {None: (0, length)}
        for name, section in template.sections.items():
            opening = self.search(section.start, (0, length)) if section.start else (0, 0)
            if opening is None:
                self.sections[name] = None
                continue
            limit = min(opening[0] + (section.length or length), length)
            closing = self.search(section.end, (opening[1], limit))
            self.sections[name] = opening[0], closing[0] if closing else limit

    def finditer(self, pattern: CompiledPattern, span: Span) -> Iterator[re.Match[str]]:
        """Return the matches within a span. Their offsets count from the start of the span, where ^ also matches."""
        return pattern.regex.finditer(self.text.mask_layers(pattern.layers)[span[0] : span[1]])

    def search(self, pattern: CompiledPattern | None, span: Span) -> Span | None:
        """Return the first match within a span, as offsets in the whole text."""
        match = next(self.finditer(pattern, span), None) if pattern else None
        return (span[0] + match.start(), span[0] + match.end()) if match else None

    def matches_before(self, pattern: CompiledPattern | None, offset: int, min_start: int = 0) -> bool:
        """Return whether a match of the pattern ends exactly at `offset`."""
        if pattern is None:
            return False
        start = max(offset - MAX_LOOKBEHIND, min_start)
        return any(match.end() == offset - start for match in self.finditer(pattern, (start, offset)))

    def find_captures(self, rule: RuleSpec, span: Span | None) -> Iterator[dict[int, Span]]:
        """Yield the captures, by number, of each match that meets the rule's conditions.

        If the pattern has no captures, the whole match is capture 1.
        """
        if span is None:
            return
        regions = [span]
        if rule.when:
            sentences = (self.text.sentence_at(span[0] + match.start()) for match in self.finditer(rule.when, span))
            regions = [(max(start, span[0]), min(end, span[1])) for start, end in dict.fromkeys(sentences)]
        for start, end in regions:
            for match in self.finditer(rule.find, (start, end)):
                groups = {int(name[1:]): match.span(name) for name, text in match.groupdict().items() if text}
                if not match.re.groupindex and match[0]:
                    groups = {1: match.span()}
                if not groups:
                    continue
                captures = {number: _to_text_span(match.string, *group, start) for number, group in groups.items()}
                first = min(captures.values())
                sentence = self.text.sentence_at(first[0])
                if self.search(rule.unless, sentence) or self.matches_before(rule.not_after, start + match.start()):
                    skipped = self.text.printed[slice(*first)]
                    self.notes.append(f"skipped {skipped!r}, because the rule's `unless` or `not_after` matches")
                else:
                    yield captures

    def find_candidates(self, field: FieldSpec, item_sections: dict[str | None, Span | None]) -> list[FieldCandidate]:
        """Return the candidates of the first rule that finds any.

        For a field of a group, `item_sections` holds the sections of one item, which override those of the document.
        """
        for number, rule in enumerate(field.rules, 1):
            section = rule.section or field.section
            if (span := (self.sections | item_sections).get(section)) is None:
                self.notes.append(f"rule {number}: the section {section} was not found")
                continue
            candidates = [
                candidate
                for captures in self.find_captures(rule, span)
                for candidate in self._to_candidates(field, rule, number, captures)
            ]
            self.notes.append(f"rule {number}: {', '.join(candidate.value for candidate in candidates) or 'nothing'}")
            if not candidates:
                continue
            if rule.doubtful:
                return [candidate.flag_for_review("the rule is marked doubtful") for candidate in candidates]
            return candidates
        return []

    def choose(self, field: FieldSpec, candidates: Sequence[FieldCandidate]) -> list[FieldCandidate]:
        """Return the candidates that the field's `pick` setting selects."""
        by_value: dict[str, FieldCandidate] = {}
        for candidate in candidates:
            by_value.setdefault(re.sub(r"[ ,]|\.$", "", strip_accents(candidate.value).lower()), candidate)
        distinct = list(by_value.values())
        if field.pick == "all" or not candidates:
            return distinct
        if field.pick == "sum" and len(distinct) > 1:
            total = format_decimal(sum((Decimal(candidate.value) for candidate in distinct), Decimal()))
            return [candidates[0]._replace(value=total).flag_for_review(f"the sum of {len(distinct)} amounts")]
        if field.pick == "largest_amount":
            return [max(candidates, key=self._find_nearest_amount)]
        if field.pick == "only" and len(distinct) > 1:
            others = ", ".join(candidate.value for candidate in distinct[1:4])
            return [candidates[0].flag_for_review(f"also found: {others}")]
        return [candidates[-1 if field.pick == "last" else 0]]

    def _find_nearest_amount(self, candidate: FieldCandidate) -> Decimal:
        """Return the last amount of money before the candidate in its sentence, or else the first after it."""
        start, end = self.text.sentence_at(candidate.start)
        nearby = [*reversed(self.text.values_in(start, candidate.start)), *self.text.values_in(candidate.start, end)]
        return next((Decimal(value.value) for _, value in nearby if value.kind == "money"), Decimal())

    def _to_candidates(
        self, field: FieldSpec, rule: RuleSpec, rule_number: int, captures: dict[int, Span]
    ) -> Iterator[FieldCandidate]:
        """Convert the captures of one match to values of the field's type."""

        def expand_reference(reference: re.Match[str]) -> str:
            if (span := captures.get(int(reference[1]))) is None:
                return ""
            value, _ = normalise_value(self.text, *span, reference[2] or "text")
            return value or ""

        if rule.value:
            rule_value = " ".join(CAPTURE_REFERENCE.sub(expand_reference, rule.value).split())
            start, end = min(captures.values())[0], max(captures.values())[1]
            yield FieldCandidate(start, end, field.apply_replacements(rule_value), rule_number)
            return
        for start, end in sorted(captures.values()):
            if concept := field.match_concept(self.text.plain[start:end]):
                yield FieldCandidate(start, end, concept, rule_number)
                continue
            value, is_ambiguous = normalise_value(self.text, start, end, field.type)
            if value is None:
                self.notes.append(f"{self.text.printed[start:end]!r} is not a value of type {field.type}")
                continue
            reasons = ("it may be read in two ways, or its words and figures differ",) if is_ambiguous else ()
            yield FieldCandidate(start, end, field.apply_replacements(value), rule_number, reasons)


def _to_text_span(region: str, start: int, end: int, region_start: int) -> Span:
    """Convert offsets in a region to offsets in the whole text, and drop trailing whitespace unless that is all."""
    length = len(region[start:end].rstrip()) or end - start
    return region_start + start, region_start + start + length

"""Fills the fields of a template, each with its evidence, and says which a person must check.

template, patterns   what a template may say
text   the document as patterns read it
finding, normalise   rules, and the value of what they find
groups   parties, properties and whatever else repeats
score   against a user's gold file
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from importlib import import_module
from typing import NamedTuple

from corpus.model.document import Document, ExtractedField, Problem
from corpus.places import boxes_of
from corpus.stages.fields.finding import Candidate, Finder
from corpus.stages.fields.groups import Item, items_of, values_of
from corpus.stages.fields.normalise import ValueReader
from corpus.stages.fields.template import Field, Group, Template
from corpus.stages.fields.text import Text

OPENING = 4000  # characters, in which a template's `fits` must match
LEAST_CONFIDENCE = 0.85  # of OCR, in a block


class Outcome(NamedTuple):
    """What became of one field of one item."""

    name: str
    item: int
    field: Field | None  # None for an agent's name
    chosen: list[Candidate]
    notes: list[str]


def fill_fields(document: Document, templates: Sequence[Template], read: ValueReader) -> list[Outcome]:
    """With the first template that fits."""
    text, document.fields = Text(document), []
    template = next((own for own in templates if _fits(own, text)), None)
    if template is None:
        names = ", ".join(own.name for own in templates)
        document.warnings.append(Problem("no_template", f"The document fits none of the templates ({names})."))
        return []
    finder = Finder(template, text, read)
    outcomes = []
    for name, field in template.fields.items():
        finder.notes = []
        outcomes.append(Outcome(name, 0, field, finder.choose(field, finder.candidates(field, {})), finder.notes))
    _check_sums(template, outcomes)
    for name, group in template.groups.items():
        outcomes += _of_group(name, group, finder)
    for outcome in outcomes:
        document.fields += _filled(outcome, template, text)
        if outcome.field and outcome.field.required and not outcome.chosen:
            document.warnings.append(Problem("missing_field", f"{outcome.name} (item {outcome.item}) was not found."))
    return outcomes


def _fits(template: Template, text: Text) -> bool:
    if template.language and text.document.language not in (template.language, None):
        return False
    return not template.fits or bool(template.fits.regex.search(text.view(template.fits.layers), 0, OPENING))


def _of_group(name: str, group: Group, finder: Finder) -> Iterator[Outcome]:
    finder.notes = []
    items, about_items = items_of(group, finder), finder.notes
    counts: Counter[str] = Counter()
    places: dict[Item, tuple[str, int]] = {}
    for item in items:
        if role := item.role if group.roles else name:
            places[item] = role, counts[role]
            counts[role] += 1
    outcomes: defaultdict[Item, list[Outcome]] = defaultdict(list)
    for key, field in group.fields.items():
        finder.notes = []
        for item, chosen in values_of(field, items, finder):
            if item in places:
                chosen = [own.doubted("the role is a guess") if item.is_guessed else own for own in chosen]
                outcomes[item].append(Outcome(f"{places[item][0]}.{key}", places[item][1], field, chosen, finder.notes))
            if item is items[-1] or items[items.index(item) + 1].run != item.run:
                finder.notes = []
    for item, (role, number) in places.items():
        yield from outcomes[item]
        if group.agents and item.agent:
            agent = Candidate(*item.agent.anchor, finder.text.printed[slice(*item.agent.anchor)], 1)
            yield Outcome(f"{role}.{group.agents.field}", number, None, [agent], [])
    for role in group.roles or [name]:
        for key, field in group.fields.items() if not counts[role] else ():
            yield Outcome(f"{role}.{key}", 0, field, [], [f"no {role} was found", *about_items])


def _check_sums(template: Template, outcomes: Sequence[Outcome]) -> None:
    chosen = {outcome.name: outcome.chosen for outcome in outcomes}
    for own in template.sums:
        parts = [Decimal(part.value) for name in own.parts for part in chosen[name]]
        if parts and chosen[own.total] and sum(parts) != Decimal(chosen[own.total][0].value):
            for name in (own.total, *own.parts):
                chosen[name][:] = [part.doubted(f"the parts do not add up to {own.total}") for part in chosen[name]]


def _filled(outcome: Outcome, template: Template, text: Text) -> Iterator[ExtractedField]:
    checks = outcome.field.check if outcome.field else []
    for position, candidate in enumerate(outcome.chosen):
        number, start, end = text.place_of(candidate.start, candidate.end)
        block, doubts = text.document.blocks[number], list(candidate.doubts)
        if checks and not any(import_module(f"stdnum.{name}").is_valid(candidate.value) for name in checks):
            doubts.append("its form or its check digits are wrong")
        if block.confidence is not None and block.confidence < LEAST_CONFIDENCE:
            doubts.append("OCR is unsure of this paragraph")
        page = next((box.page for box in boxes_of(block.text, block.boxes, start, end)), block.page)
        yield ExtractedField(
            outcome.name, outcome.item + position, candidate.value, block.text[start:end], number, start, end, page,
            bool(doubts), "; ".join(doubts) or None, template.name, candidate.rule,
        )  # fmt: skip

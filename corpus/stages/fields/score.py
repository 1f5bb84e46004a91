"""Compares the fields of documents with a user's gold file."""

import json
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal, InvalidOperation
from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError

from corpus.errors import UsageError
from corpus.model.document import ExtractedField
from corpus.stages.fields.text import without_accents


class Wanted(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)
    name: str
    value: str
    item: int | None = None  # None: any


class Gold(BaseModel):
    file: str
    fields: list[Wanted]
    asked: list[str] | None = None  # the fields that were labelled, if not all


def read_gold(file: Path) -> list[Gold]:
    gold = []
    for number, line in enumerate(file.read_bytes().splitlines(), 1):
        try:
            gold += [Gold.model_validate(json.loads(line))] if line.strip() else []
        except ValidationError as invalid:
            error = invalid.errors()[0]
            raise UsageError(f"{file}, line {number}: {'.'.join(map(str, error['loc']))}: {error['msg']}.") from None
        except ValueError as error:
            raise UsageError(f"{file}, line {number} is not JSON: {error}.") from None
    return gold


def compare(gold: Gold, found: Iterable[ExtractedField]) -> Counter[tuple[str, str]]:
    """By field: how many are `wanted`, `found`, `right`, `sure` (not for review) and `sure_wrong`."""
    counts, left = Counter((own.name, "wanted") for own in gold.fields), list(gold.fields)
    for field in found:
        if gold.asked is None or field.name in gold.asked:
            alike = (own for own in left if own.name == field.name and own.item in (None, field.item))
            if match := next((own for own in alike if _key(own.value) == _key(field.value)), None):
                left.remove(match)
            facts = {"found": True, "right": match, "sure": not field.review, "sure_wrong": not (field.review or match)}
            counts.update((field.name, fact) for fact, holds in facts.items() if holds)
    return counts


def _key(value: str) -> Decimal | str:
    try:
        return Decimal(value)
    except InvalidOperation:
        return "".join(filter(str.isalnum, without_accents(value).casefold()))

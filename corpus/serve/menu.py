"""What a request may choose. It chooses by name among what the server offers, and so can name no path or code."""

import functools
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from corpus.config import Config, load_config, presets, templates
from corpus.errors import UsageError
from corpus.resources.storage import Resource
from corpus.runs.gathering import single_models
from corpus.runs.observer import Observer

# Each with the setting that switches it off. Reading and layout always run.
STAGES: Mapping[str, tuple[str, Any]] = {
    "ocr": ("ocr.enabled", False),
    "correct": ("correct.text", "none"),
    "annotate": ("annotate.enabled", False),
    "values": ("values.enabled", False),
    "scholarly": ("scholarly.enabled", False),
    "fields": ("fields.templates", []),
    "check": ("check.enabled", False),
}
_ALWAYS = ("read", "layout", "language")


class Choice(NamedTuple):
    preset: str | None = None
    template: str | None = None
    stages: str | None = None  # with commas between them; those that are not named do not run


class Recipe(NamedTuple):
    config: Config
    models: Mapping[str, Resource]

    def require(self, stage: str | None, name: str) -> None:
        if stage and not getattr(self.config, stage).enabled:
            raise UsageError(f"The format {name} needs the stage `{stage}`, which this preset or these stages lack.")


class Menu:
    def __init__(self, preset: str, overrides: Mapping[str, Any], own_templates: Sequence[str]) -> None:
        """`overrides` hold for every preset, and `own_templates` where a request names no preset or template."""
        self.usual_preset = Path(preset).stem.lower()
        self.presets = {name: name for name in presets()} | {self.usual_preset: preset}
        self._overrides = dict(overrides)
        self._usual = {"fields.templates": list(own_templates)} if own_templates else {}
        offered = load_config(preset, self._overrides | self._usual).fields.templates
        self.templates: dict[str, Any] = {name: name for name in templates()}
        self.templates |= {own.name.lower(): own.model_dump() for own in offered}
        self.recipe = functools.lru_cache(maxsize=256)(self._recipe)

    def all_models(self) -> list[Resource]:
        """Any that a request may need."""
        choices = [Choice(), *(Choice(name, stages="ocr,annotate,values,scholarly") for name in self.presets)]
        return [model for choice in choices for model in self.recipe(choice).models.values()]

    def _recipe(self, choice: Choice) -> Recipe:
        preset = self.presets[_among("preset", choice.preset or self.usual_preset, self.presets)]
        overrides = self._overrides | ({} if choice.preset else self._usual)
        if choice.template:
            names = [_among("template", name, self.templates) for name in _listed(choice.template)]
            overrides["fields.templates"] = [self.templates[name] for name in dict.fromkeys(names)]
        if choice.stages:
            wanted = {_among("stage", name, [*_ALWAYS, *STAGES]) for name in _listed(choice.stages)}
            wanted |= {"fields"} if choice.template else set()
            for stage, (key, off) in STAGES.items():
                overrides |= {key: off} if stage not in wanted else {key: True} if off is False else {}
        config = load_config(preset, overrides)
        if choice.stages and "fields" in _listed(choice.stages) and not config.fields.templates:
            raise UsageError("The stage `fields` needs a template.")
        return Recipe(config, single_models(config, Observer()))


def _listed(names: str) -> list[str]:
    return re.findall(r"[^\s,;]+", names.lower())


def _among(kind: str, name: str, known: Iterable[str]) -> str:
    if (own := name.strip().lower()) not in known:
        raise UsageError(f"There is no {kind} {name[:60]!r} here. Choose among {', '.join(known)}.")
    return own

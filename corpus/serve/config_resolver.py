"""Turns the choices of a request into settings.

A request can only choose by name among what the server offers, so it can never name a path or code.
"""

import functools
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from corpus.config import Config, load_config, presets, templates
from corpus.errors import UsageError
from corpus.pipeline import all_steps, switches
from corpus.resources.records import Resource, Resources
from corpus.runs.observer import Observer
from corpus.runs.resources import collect_resources


class RequestOptions(NamedTuple):
    preset: str | None = None
    template: str | None = None
    stages: str | None = None  # separated by commas; the stages that are not named do not run


class ResolvedConfig(NamedTuple):
    config: Config
    resources: Resources

    def require(self, stage: str | None, format_name: str) -> None:
        if stage and not switches()[stage].is_on(self.config.get):
            raise UsageError(f"The format {format_name} needs the stage `{stage}`, which is off for this request.")


class ConfigResolver:
    def __init__(self, preset: str, overrides: Mapping[str, Any], server_templates: Sequence[str]) -> None:
        """`overrides` apply to every preset. `server_templates` apply when a request names no preset or template."""
        self.default_preset = Path(preset).stem.lower()
        self.presets = {name: name for name in presets()} | {self.default_preset: preset}
        self._overrides = dict(overrides)
        self._default_overrides = {"fields.templates": list(server_templates)} if server_templates else {}
        offered = load_config(preset, self._overrides | self._default_overrides).fields.templates
        self.templates: dict[str, Any] = {name: name for name in templates()}
        self.templates |= {template.name.lower(): template.model_dump() for template in offered}
        self.resolve = functools.lru_cache(maxsize=256)(self._resolve)

    def all_resources(self) -> list[Resource]:
        """Return every resource that a request may need."""
        every_stage = ",".join(name for name in switches() if name != "fields")
        choices = [RequestOptions(), *(RequestOptions(name, stages=every_stage) for name in self.presets)]
        return [resource for options in choices for resource in self.resolve(options).resources]

    def _resolve(self, options: RequestOptions) -> ResolvedConfig:
        preset = self.presets[_check_name("preset", options.preset or self.default_preset, self.presets)]
        overrides = self._overrides | ({} if options.preset else self._default_overrides)
        if options.template:
            names = [_check_name("template", name, self.templates) for name in _split_names(options.template)]
            overrides["fields.templates"] = [self.templates[name] for name in dict.fromkeys(names)]
        wanted: set[str] = set()
        if options.stages:
            known = dict.fromkeys([*(step.name for step in all_steps()), "layout"])  # Layout is part of reading.
            wanted = {_check_name("stage", name, known) for name in _split_names(options.stages)}
            if options.template:
                wanted.add("fields")
            for stage, switch in switches().items():
                if stage not in wanted:
                    overrides[switch.key] = switch.off
                elif switch.off is False:
                    overrides[switch.key] = True
        config = load_config(preset, overrides)
        if "fields" in wanted and not config.fields.templates:
            raise UsageError("The stage `fields` needs a template.")
        if "figures" in wanted and "values" not in wanted:
            raise UsageError("The stage `figures` needs the stage `values`.")
        return ResolvedConfig(config, collect_resources(config, Observer(), download_ocr=True))


def _split_names(names: str) -> list[str]:
    return re.findall(r"[^\s,;]+", names.lower())


def _check_name(kind: str, name: str, known: Iterable[str]) -> str:
    if (normalised := name.strip().lower()) not in known:
        raise UsageError(f"There is no {kind} {name[:60]!r} on this server. Choose one of {', '.join(known)}.")
    return normalised

"""Setup code that the commands `corpus serve`, `corpus worker` and `corpus send` share."""

import logging
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from corpus.serve.config_resolver import ConfigResolver


def create_resolver(preset: str, settings: list[str] | None, templates: list[str] | None) -> "ConfigResolver":
    from corpus.config import parse_override
    from corpus.serve.config_resolver import ConfigResolver

    return ConfigResolver(preset, dict(map(parse_override, settings or [])), templates or [])


def log_to_stderr() -> None:
    """Print only the log of Corpus. The log of pika may contain what was sent to the broker."""
    handler, logger = logging.StreamHandler(), logging.getLogger("corpus")
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)

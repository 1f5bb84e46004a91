"""Finds the CRF models that `corpus train references` and `corpus train roles` made."""

from pathlib import Path

from corpus.errors import UsageError
from corpus.resources.records import USER_LICENCE, Resource, folder_digest


def find_crf_model(name: str, location: str | None) -> Resource | None:
    """Return the model that the setting `scholarly.NAME` points to, or None if it is not set."""
    if not location:
        return None
    folder = Path(location)
    if not (folder / f"{name}.crfsuite").is_file():
        raise UsageError(f"scholarly.{name} is {location}, which is not a folder that `corpus train {name}` made.")
    return Resource(name, USER_LICENCE, folder, folder_digest(folder))

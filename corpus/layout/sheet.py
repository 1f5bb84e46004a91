"""A page between the two passes of layout: its phrases are found, and not yet arranged."""

from dataclasses import dataclass

import numpy as np

from corpus.config import LayoutSettings
from corpus.glyphs import Page, Records
from corpus.layout.letters import letters_of
from corpus.layout.phrases import find_phrases


@dataclass(slots=True)
class Sheet:
    number: int
    width: float
    height: float
    phrases: Records
    words: Records
    codes: Records
    roles: Records  # for each phrase: BODY, or what has claimed it


def sheet_of(page: Page, settings: LayoutSettings) -> Sheet:
    letters = letters_of(page.glyphs, page.width, page.height)
    phrases, words, codes = find_phrases(letters, settings.word_gap or 0.0)
    return Sheet(page.number, page.width, page.height, phrases, words, codes, np.zeros(len(phrases), np.uint8))


def decode(codes: Records) -> str:
    return str(codes.data, "utf-32")

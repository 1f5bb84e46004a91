"""Features of a phrase's characters. Only a few labels such as "Table" depend on the language."""

import functools
import unicodedata

import numpy as np

from corpus.model.glyphs import BOLD, StructArray, StructRow
from corpus.stages.layout.characters import (
    CASED_LETTER,
    DIGIT,
    LOWER,
    RIGHT_TO_LEFT,
    STOP,
    UNSPACED,
    UPPER,
    character_classes,
)
from corpus.stages.layout.lines import BULLETED, NUMBERED, marker_kind
from corpus.stages.layout.model.features import feature_record, mix_hash, soft
from corpus.util.jit import inline, kernel
from corpus.words import multilingual

WORDING = feature_record(
    """length words digits lower upper operators greek punctuation code_signs capitalised_words
    long_words years initials leader has_relation has_address inner_stops commas is_number is_bracketed_number is_marker
    starts_upper starts_lower starts_digit starts_raised starts_bracket starts_square_bracket starts_currency
    starts_quote starts_bullet starts_numbered starts_section_number starts_bold second_is_number
    ends_stop ends_colon ends_comma ends_hyphen ends_digit ends_bracket ends_percent ends_number_word
    table_label figure_label source_label division_label page_label"""
)
LONG_WORD_SHARE = 0.6  # of the words of ordinary prose
_LABEL_KEYS = ("table_labels", "figure_labels", "source_notes", "divisions", "page")
_OPERATOR, _RELATION, _GREEK, _PUNCTUATION, _CODE_SIGN, _RAISED, _CURRENCY, _QUOTE = (1 << bit for bit in range(8))
_DOT, _COMMA, _COLON, _HYPHEN, _OPEN, _CLOSE, _SQUARE, _PERCENT, _AT, _SLASH, _SPACE = map(ord, ".,:-()[%@/ ")
_LETTER = CASED_LETTER | RIGHT_TO_LEFT | UNSPACED
_ZERO = ord("0")
_LEADER_SIGNS = tuple(map(ord, ".…_·"))


def _build_sign_table() -> StructArray:
    by_category = {"Sm": _OPERATOR, "Sc": _CURRENCY, "Po": _PUNCTUATION, "Pi": _QUOTE, "Pd": _PUNCTUATION}
    table = np.array([by_category.get(unicodedata.category(chr(code)), 0) for code in range(0x2400)], np.uint8)
    table[0x391:0x3F6] |= _GREEK
    for signs, bit in (
        ("=≈≤≥≡∝∼≠<>∈→", _RELATION),
        ("{}\\_#;", _CODE_SIGN),
        ("⁰¹²³⁴⁵⁶⁷⁸⁹*∗†‡", _RAISED),
        ('"', _QUOTE),
    ):
        table[list(map(ord, signs))] |= bit
    return table


_SIGNS = _build_sign_table()


def describe_wording(phrases: StructArray, words: StructArray, codes: StructArray) -> StructArray:
    return _describe_wording(phrases, words, codes, _hash_labels())


@kernel
def _describe_wording(phrases: StructArray, words: StructArray, codes: StructArray, labels: StructArray) -> StructArray:
    features = np.zeros(len(phrases), WORDING)
    for i, phrase in enumerate(phrases):
        text, its_words = codes[phrase.start : phrase.end], words[phrase.first_word : phrase.end_word]
        _count_characters(features[i], text)
        _describe_words(features[i], its_words, codes)
        _describe_ends(features[i], text)
        if character_classes(text[len(text) // 2]) & UNSPACED:
            _describe_as_spaced(features[i], len(text))
        first, feature = codes[its_words[0].start : its_words[0].end], features[i]
        first_hash, kinds = _hash_first_letters(first), 0
        for label_hash, kind in labels:
            kinds |= (label_hash == first_hash) << kind
        feature.table_label, feature.figure_label, feature.source_label = kinds & 1, kinds >> 1 & 1, kinds >> 2 & 1
        feature.division_label, feature.page_label = kinds >> 3 & 1, kinds >> 4 & 1
    return features


@inline
def _signs(code: int) -> int:
    return int(_SIGNS[code]) if code < len(_SIGNS) else _GREEK * (0x1D400 <= code < 0x1D800)


@inline
def _count_characters(feature: StructRow, text: StructArray) -> None:
    share, repeats, longest_leader = 1 / len(text), 0, 0
    for k, code in enumerate(text):
        classes, signs = character_classes(code), _signs(code)
        feature.digits += share * (classes & DIGIT != 0)
        # A script without capitals counts as lower case, because the model is trained on Latin script.
        feature.lower += share * (
            classes & LOWER != 0 or (code >= 0x590 and not signs and not classes & (UPPER | DIGIT))
        )
        feature.upper += share * (classes & UPPER != 0)
        if signs:
            feature.operators += share * (signs & _OPERATOR != 0)
            feature.greek += share * (signs & _GREEK != 0)
            feature.punctuation += share * (signs & _PUNCTUATION != 0)
            feature.code_signs += share * (signs & _CODE_SIGN != 0)
            feature.has_relation = max(feature.has_relation, signs & _RELATION != 0)
            feature.has_address = max(feature.has_address, code == _AT or (code == _SLASH == text[k - 1] and k > 0))
            feature.commas += code == _COMMA
            feature.inner_stops += code == _DOT and 2 < k < len(text) - 2 and text[k + 1] == _SPACE and not repeats
        repeats = repeats + 1 if code in _LEADER_SIGNS else repeats * (code == _SPACE)
        longest_leader = max(longest_leader, repeats)
    feature.length, feature.leader = soft(len(text)), longest_leader >= 4
    feature.commas, feature.inner_stops = soft(feature.commas), min(feature.inner_stops, 3)
    feature.is_number = feature.digits > 0 and feature.lower + feature.upper == 0
    feature.is_bracketed_number = feature.digits > 0 and len(text) < 9 and text[0] == _OPEN and text[-1] == _CLOSE


@inline
def _describe_words(feature: StructRow, words: StructArray, codes: StructArray) -> None:
    for word in words:
        is_long = word.end - word.start > 3 and character_classes(codes[word.start + 1]) & _LETTER != 0
        feature.long_words += is_long
        feature.capitalised_words += is_long and character_classes(codes[word.start]) & UPPER != 0
        length = word.end - word.start
        feature.initials += length < 4 and character_classes(codes[word.end - 1 - (length > 1)]) & UPPER != 0
        feature.years = max(feature.years, 4 <= length <= 20 and _starts_with_year(codes[word.start : word.end]))
    feature.initials = soft(feature.initials)
    feature.capitalised_words /= max(feature.long_words, 1)
    feature.words, feature.long_words = soft(len(words)), feature.long_words / len(words)
    first = codes[words[0].start : words[0].end]
    marker = marker_kind(first)
    feature.starts_bullet, feature.starts_numbered = marker == BULLETED, marker == NUMBERED
    feature.is_marker, feature.starts_bold = marker != 0 and len(words) == 1, words[0].style & BOLD != 0
    feature.starts_section_number = len(first) > 2 and character_classes(first[0]) & DIGIT != 0 and first[1] == _DOT
    feature.second_is_number = len(words) > 1 and character_classes(codes[words[1].start]) & DIGIT != 0
    feature.ends_number_word = len(words) > 1 and character_classes(codes[words[-1].start]) & DIGIT != 0


@inline
def _describe_as_spaced(feature: StructRow, length: int) -> None:
    """Describe Chinese or Japanese text like Latin text of the same width."""
    feature.length, feature.words = soft(2 * length), soft(1 + length // 3)
    feature.long_words = LONG_WORD_SHARE


@inline
def _starts_with_year(word: StructArray) -> bool:
    digits = word[1:5] if word[0] == _OPEN else word[:4]
    is_century = (digits[0] - _ZERO) * 10 + digits[1] - _ZERO in (19, 20)
    return bool(is_century and len(digits) == 4 and character_classes(digits[2]) & character_classes(digits[3]) & DIGIT)


@inline
def _describe_ends(feature: StructRow, text: StructArray) -> None:
    first, last, classes, signs = text[0], text[-1], character_classes(text[0]), _signs(text[0])
    feature.starts_upper, feature.starts_lower = classes & UPPER != 0, classes & LOWER != 0
    feature.starts_digit, feature.starts_raised = classes & DIGIT != 0, signs & _RAISED != 0
    feature.starts_bracket, feature.starts_square_bracket = first == _OPEN, first == _SQUARE
    feature.starts_currency, feature.starts_quote = signs & _CURRENCY != 0, signs & _QUOTE != 0
    feature.ends_colon, feature.ends_comma, feature.ends_hyphen = last == _COLON, last == _COMMA, last == _HYPHEN
    feature.ends_stop = character_classes(last) & STOP != 0 and last != _COLON
    feature.ends_digit, feature.ends_bracket = character_classes(last) & DIGIT != 0, last == _CLOSE
    feature.ends_percent = last == _PERCENT


@kernel
def _hash_first_letters(word: StructArray) -> int:
    """Return a hash of the letters that a word starts with, ignoring their case."""
    result = 0
    for code in word:
        if not character_classes(code) & CASED_LETTER:
            break
        result = mix_hash(result, np.int64(code) | 0x20)  # type: ignore[arg-type]
    return result


@functools.cache
def _hash_labels() -> StructArray:
    """Return the hash of each label, with the index of its key in _LABEL_KEYS."""
    labels = [(word, kind) for kind, key in enumerate(_LABEL_KEYS) for word in multilingual("layout", key)]
    return np.array([(_hash_first_letters(np.array(list(map(ord, word)), np.uint32)), kind) for word, kind in labels])

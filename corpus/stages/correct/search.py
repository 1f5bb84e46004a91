"""Finds the word that a token most likely was, with a noisy channel model and a search over word prefixes."""

import re
from collections.abc import Iterator
from functools import cache

from corpus.stages.correct.confusions import (
    ANY_EDIT_COST,
    BROKEN_LETTER_COST,
    FRAGMENT_CHARACTERS,
    LIKELY_COST,
    LOST_SPACE_COST,
    MISREADINGS,
)
from corpus.stages.correct.lexicon import MIN_WORD_ZIPF, SpellingLexicon
from corpus.words import multilingual

COMMON_ZIPF = 4.0  # A token this frequent is never corrected.
# A token this frequent is a real word, not a misspelling that got into the lists, so its score gets a bonus.
REAL_WORD_ZIPF, REAL_WORD_BONUS = 2.0, 2.3
# A word this frequent may replace a capitalised token inside a sentence, or at the start of one.
MIN_ZIPF_MID_SENTENCE, MIN_ZIPF_SENTENCE_START = 5.5, 5.0
MAX_COST = 6.5
MAX_COST_PER_LETTER = 1.0  # A short token resembles too many words, so only small changes are allowed.
MAX_LENGTH = 24  # characters
# A token that is in no list gets one of these frequencies, depending on its characters.
UNKNOWN_WORD_ZIPF, UNKNOWN_MIXED_CASE_ZIPF, UNKNOWN_NON_LETTER_ZIPF = 0.6, -0.5, -3.0
_CORRECTABLE = re.compile(rf"(?:[^\W\d_⁰¹²³⁴-⁹]|[0-9{re.escape(FRAGMENT_CHARACTERS)}])+")
_ORDINAL_SUFFIXES = "|".join(map(re.escape, multilingual("spelling_correction", "ordinal_suffixes")))
_NOT_A_WORD = re.compile(  # numbers, units, ordinals, identifiers, markup, and the remains of formulas
    r"\d.*\d|^[A-Z][\d_]|^\d[A-Z]|^\d'[A-Z]$|^\d[^\W\d_]{1,3}$"
    rf"|\d(?:{_ORDINAL_SUFFIXES})$"
    r"|[^\W\d_]\d$|^[\\<\[]|[>\](]$|\{.*\}|[(\[]\w*$|[^\W\d_]{2}_[^\W\d_]{2}"
    r"|^[A-Z]?[a-z]+[A-HJ-RT-Z][a-z]{2}|[A-Z]{2}|[^3]'s$|^[0-9a-f]*\d[0-9a-f]*$|^\w*\)\w"
)


class Speller:
    def __init__(self, lexicon: SpellingLexicon) -> None:
        self._lexicon = lexicon
        self._cached_search = cache(self._search)

    def suggest(
        self, token: str, previous_word: str, next_word: str, starts_sentence: bool
    ) -> tuple[str, float] | None:
        """Return the best replacement and its gain, or None if there is no candidate.

        The gain says how much more likely the replacement is than the token, as a base-10 logarithm.
        """
        lexicon, token = self._lexicon, token.replace("’", "'")
        lower = token.lower()
        listed = lexicon.listed_zipf(lower)
        if listed >= COMMON_ZIPF or not (candidates := self._cached_search(token)):
            return None
        is_plain = lower.replace("'", "").isalpha() and lower[-1] != "'"
        if token.isalpha() and token[0].isupper():
            candidates = [
                (word, cost) for word, cost in candidates if self._may_replace_name(token, word, cost, starts_sentence)
            ]
        if not candidates:
            return None
        if not is_plain:
            unknown_zipf = UNKNOWN_NON_LETTER_ZIPF
        elif token[1:].islower():
            unknown_zipf = UNKNOWN_WORD_ZIPF
        else:
            unknown_zipf = UNKNOWN_MIXED_CASE_ZIPF
        token_score = lexicon.zipf(lower) or unknown_zipf
        if listed >= REAL_WORD_ZIPF:
            token_score += REAL_WORD_BONUS * min(len(token) / 4, 1) ** 2
        count = lexicon.counts[lower]
        token_score += lexicon.pair_bonus(previous_word, lower, count) + lexicon.pair_bonus(lower, next_word, count)
        score, phrase = max(
            (self._score_in_context(previous_word, phrase, next_word) - cost, phrase) for phrase, cost in candidates
        )
        return phrase.capitalize() if token[0].isupper() or token[:2] == "]\\" else phrase, score - token_score

    def _may_replace_name(self, token: str, word: str, cost: float, starts_sentence: bool) -> bool:
        """Return whether `word` may replace a capitalised token, which could be a name.

        The token must be unknown, and the misreading must be of the most likely kind. In addition, either the token
        has a letter sequence that no word has, or the replacement is very common or is used in the document.
        """
        lexicon, lower = self._lexicon, token.lower()
        max_zipf = REAL_WORD_ZIPF if starts_sentence else 0
        if lexicon.listed_zipf(lower) > max_zipf or cost not in (LIKELY_COST, 2 * LIKELY_COST):
            return False
        is_common = lexicon.listed_zipf(word) >= (MIN_ZIPF_SENTENCE_START if starts_sentence else MIN_ZIPF_MID_SENTENCE)
        is_in_document = word in lexicon.lower_case_words or lexicon.counts[word] > lexicon.counts[lower] == 1
        return is_common or is_in_document or not lexicon.is_pronounceable(lower)

    def _score_in_context(self, previous_word: str, phrase: str, next_word: str) -> float:
        """Return the score of a replacement in its context. Two words score as one word with the lower frequency."""
        lexicon, words = self._lexicon, phrase.split()
        split_score = lexicon.pair_bonus(words[0], words[1]) - 1.5 if len(words) > 1 else 0
        return (
            min(map(lexicon.zipf, words))
            + split_score
            + lexicon.pair_bonus(previous_word, words[0])
            + lexicon.pair_bonus(words[-1], next_word)
        )

    def _search(self, token: str) -> list[tuple[str, float]]:
        """Return each word or pair of words that OCR could have misread as this token, with its cost."""
        lexicon, text = self._lexicon, token[0].lower() + token[1:]
        if not 2 <= len(token) <= MAX_LENGTH or not _CORRECTABLE.fullmatch(token) or _NOT_A_WORD.search(token):
            return []
        if token[0].isdigit() and token[1] == "-" and lexicon.listed_zipf(token[2:]) >= COMMON_ZIPF + 1:
            return []  # This is a compound such as "3-word".
        min_letters = 1 if re.search("[}^]|3'", token) else 2  # These fragments stand for a broken letter.
        if sum(map(str.isalpha, token)) < min_letters or self._is_elision(text):
            return []
        is_unknown = lexicon.listed_zipf(text) < MIN_WORD_ZIPF
        max_cost = min(MAX_COST, MAX_COST_PER_LETTER * (len(token) + (len(token) > 3)))
        candidates: dict[str, float] = {}
        best_costs: dict[tuple[int, str, str], float] = {}
        # A state has the position in the token, a finished first word, the current word so far, and the cost.
        pending = [(0, "", "", 0.0)]
        while pending:
            position, first_word, word, cost = pending.pop()
            if best_costs.get((position, first_word, word), max_cost + 1) <= cost:
                continue
            best_costs[position, first_word, word] = cost
            is_word = lexicon.zipf(word) >= MIN_WORD_ZIPF and (len(word) > 2 or lexicon.listed_zipf(word) > 6)
            if position == len(text) and is_word and cost:
                candidates[f"{first_word} {word}".strip()] = cost
            elif (
                position < len(text)
                and is_word
                and not first_word
                and is_unknown
                and len(word) > 1
                and token[0].islower()
            ):
                pending.append((position, word, "", cost + (0.0 if text[position - 1] == "-" else LOST_SPACE_COST)))
            for length, printed, edit_cost in self._iter_edits(
                text, position, max_cost - cost, allow_any_edit=is_unknown and not cost
            ):
                if cost + edit_cost <= max_cost and lexicon.has_prefix(word + printed):
                    pending.append((position + length, first_word, word + printed, cost + edit_cost))
        return [(phrase, cost) for phrase, cost in candidates.items() if cost <= max_cost]

    def _is_elision(self, text: str) -> bool:
        """Return whether the text is two words joined by an apostrophe, as in "dell'anno" and "we'll"."""
        first, apostrophe, second = text.partition("'")
        return (
            bool(apostrophe)
            and first.isalpha()
            and first[-1] != "j"
            and self._lexicon.listed_zipf(second.lower()) >= MIN_WORD_ZIPF
        )

    def _iter_edits(
        self, text: str, position: int, budget: float, allow_any_edit: bool
    ) -> Iterator[tuple[int, str, float]]:
        """Yield each way to continue from `position`: the number of characters read, the printed text and the cost."""
        letters, character = self._lexicon.letters, text[position : position + 1]
        if character.isalpha() or character == "'":
            yield 1, character.lower(), 0.0
        for ocr_text, printed, cost in MISREADINGS.get(character, ()):
            if text.startswith(ocr_text, position):
                yield len(ocr_text), printed, cost
        # One letter may have been read as up to three fragments.
        if budget > BROKEN_LETTER_COST and not text.isalnum():
            for length in (1, 2, 3):
                fragments = text[position : position + length]
                intact_count = sum(fragment not in FRAGMENT_CHARACTERS for fragment in fragments)
                if len(fragments) == length and intact_count < min(length, 2):
                    yield from (
                        (length, letter, BROKEN_LETTER_COST + 0.6 * length + intact_count) for letter in letters
                    )
        if allow_any_edit and budget >= ANY_EDIT_COST and text.isalpha() and 0 < position < len(text):
            yield from ((1, letter, ANY_EDIT_COST) for letter in letters)
            yield from ((0, letter, ANY_EDIT_COST + 0.5) for letter in letters)
            yield 1, "", ANY_EDIT_COST + 0.5

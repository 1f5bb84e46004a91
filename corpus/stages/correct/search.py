"""The word that a token most likely was: a noisy channel, searched along the prefixes of the lexicon."""

import re
from collections.abc import Iterator
from functools import cache

from corpus.stages.correct.confusions import ANY, BROKEN, DEBRIS, LIKELY, MISREADINGS, SPLIT
from corpus.stages.correct.lexicon import RAREST, Lexicon

COMMON = 4.0  # Zipf; such a word is taken as it stands
REAL, BENEFIT_OF_DOUBT = 2.0, 2.3  # a word this frequent is no mere misspelling in the lists, and counts for more
COMMON_FOR_NAME, COMMON_AT_START = 5.5, 5.0
MAX_COST = 6.5
COST_A_LETTER = 1.0  # a short token is like too many words, and so may have changed little
MAX_LENGTH = 24
# How likely a token is to be right as it stands, if no list has it:
IF_LETTERS, IF_MIXED_CASE, IF_DEBRIS = 0.6, -0.5, -3.0
_READABLE = re.compile(rf"(?:[^\W\d_⁰¹²³⁴-⁹]|[0-9{re.escape(DEBRIS)}])+")
_CODE = re.compile(  # numbers, units, ordinals, identifiers, markup, and what is left of a formula
    r"\d.*\d|^[A-Z][\d_]|^\d[A-Z]|^\d[^\W\d_]{1,3}$|\d(?:st|nd|rd|th)$|[^\W\d_]\d$|^[\\<\[]|[>\](]$|\{.*\}|[(\[]\w*$|[^\W\d_]{2}_[^\W\d_]{2}"
    r"|^[A-Z]?[a-z]+[A-HJ-RT-Z][a-z]{2}|[A-Z]{2}|[^3]'s$|^[0-9a-f]*\d[0-9a-f]*$|^\w*\)\w"
)


class Speller:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._candidates = cache(self._search)

    def best(self, token: str, before: str, after: str, opens_sentence: bool) -> tuple[str, float] | None:
        """The word to put in its place, and by how many powers of ten that is likelier."""
        lexicon, token = self._lexicon, token.replace("’", "'")
        lower = token.lower()
        listed = lexicon.listed(lower)
        if listed >= COMMON or not (candidates := self._candidates(token)):
            return None
        is_plain = lower.replace("'", "").isalpha() and lower[-1] != "'"
        if token.isalpha() and token[0].isupper():
            candidates = [own for own in candidates if self._may_replace_name(token, *own, opens_sentence)]
        if not candidates:
            return None
        is_mixed = not token[1:].islower()
        standing = lexicon.zipf(lower) or (IF_DEBRIS if not is_plain else IF_MIXED_CASE if is_mixed else IF_LETTERS)
        standing += BENEFIT_OF_DOUBT * (listed >= REAL) * min(len(token) / 4, 1) ** 2
        standing += lexicon.fit(before, lower, lexicon.counts[lower]) + lexicon.fit(lower, after, lexicon.counts[lower])
        score, phrase = max((self._likelihood(before, phrase, after) - cost, phrase) for phrase, cost in candidates)
        return phrase.capitalize() if token[0].isupper() or token[:2] == "]\\" else phrase, score - standing

    def _may_replace_name(self, token: str, word: str, cost: float, opens_sentence: bool) -> bool:
        """A capitalised token may be a name, and a name is no other. It must be unknown, and misread in the likeliest
        way; and either no word is spelled with its letters, or a very common one or the document's own stood there."""
        lexicon, lower = self._lexicon, token.lower()
        if lexicon.listed(lower) > (REAL if opens_sentence else 0) or cost not in (LIKELY, 2 * LIKELY):
            return False
        is_common = lexicon.listed(word) >= (COMMON_AT_START if opens_sentence else COMMON_FOR_NAME)
        is_own = word in lexicon.in_lower_case or lexicon.counts[word] > lexicon.counts[lower] == 1
        return is_common or is_own or not lexicon.is_pronounceable(lower)

    def _likelihood(self, before: str, phrase: str, after: str) -> float:
        """Two words count as one, which is as likely as the rarer."""
        lexicon, words = self._lexicon, phrase.split()
        together = lexicon.fit(words[0], words[1]) - 1.5 if len(words) > 1 else 0
        return min(map(lexicon.zipf, words)) + together + lexicon.fit(before, words[0]) + lexicon.fit(words[-1], after)

    def _search(self, token: str) -> list[tuple[str, float]]:
        lexicon, text = self._lexicon, token[0].lower() + token[1:]
        if not 2 <= len(token) <= MAX_LENGTH or not _READABLE.fullmatch(token) or _CODE.search(token):
            return []
        if token[0].isdigit() and token[1] == "-" and lexicon.listed(token[2:]) >= COMMON + 1:
            return []  # 3-word
        if sum(map(str.isalpha, token)) < 2 - bool(re.search("[}^]|3'", token)) or self._is_elision(text):
            return []
        is_unknown, most = lexicon.listed(text) < RAREST, min(MAX_COST, COST_A_LETTER * (len(token) + (len(token) > 3)))
        found: dict[str, float] = {}
        seen: dict[tuple[int, str, str], float] = {}
        pending = [(0, "", "", 0.0)]  # the place in the token, a finished first word, the word so far, the cost
        while pending:
            at, first, word, cost = pending.pop()
            if seen.get((at, first, word), most + 1) <= cost:
                continue
            seen[at, first, word] = cost
            is_word = lexicon.zipf(word) >= RAREST and (len(word) > 2 or lexicon.listed(word) > 6)
            if at == len(text) and is_word and cost:
                found[f"{first} {word}".strip()] = cost
            elif at < len(text) and is_word and not first and is_unknown and len(word) > 1 and token[0].islower():
                pending.append((at, word, "", cost + (0.0 if text[at - 1] == "-" else SPLIT)))
            for length, printed, more in self._steps(text, at, most - cost, may_be_anything=is_unknown and not cost):
                if cost + more <= most and lexicon.has_prefix(word + printed):
                    pending.append((at + length, first, word + printed, cost + more))
        return [(phrase, cost) for phrase, cost in found.items() if cost <= most]

    def _is_elision(self, text: str) -> bool:
        """As in dell'anno and we'll."""
        first, mark, second = text.partition("'")
        return bool(mark) and first.isalpha() and first[-1] != "j" and self._lexicon.listed(second.lower()) >= RAREST

    def _steps(self, text: str, at: int, budget: float, may_be_anything: bool) -> Iterator[tuple[int, str, float]]:
        """The ways to go on: how many characters were read, what was printed, and the cost."""
        letters, here = self._lexicon.letters, text[at : at + 1]
        if here.isalpha() or here == "'":
            yield 1, here.lower(), 0.0
        for reading, printed, cost in MISREADINGS.get(here, ()):
            if text.startswith(reading, at):
                yield len(reading), printed, cost
        for length in (1, 2, 3) if budget > BROKEN and not text.isalnum() else ():  # a letter that fell to pieces
            pieces = text[at : at + length]
            whole = sum(piece not in DEBRIS for piece in pieces)
            if len(pieces) == length and whole < min(length, 2):
                yield from ((length, letter, BROKEN + 0.6 * length + whole) for letter in letters)
        if may_be_anything and budget >= ANY and text.isalpha() and 0 < at < len(text):
            yield from ((1, letter, ANY) for letter in letters)
            yield from ((0, letter, ANY + 0.5) for letter in letters)
            yield 1, "", ANY + 0.5

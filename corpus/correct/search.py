"""The word that a token most likely was: a noisy channel, searched along the prefixes of the lexicon."""

import re
from collections.abc import Iterator
from functools import cache

from corpus.correct.confusions import ANY, BROKEN, LIKELY, MISREADINGS, SPLIT
from corpus.correct.lexicon import RAREST, Lexicon

COMMON = 4.0  # Zipf; such a word is taken as it stands
MAX_COST = 6.5
MAX_LENGTH = 24
# How likely a token is to be right as it stands, if no list has it: with letters alone, or with other things inside.
UNKNOWN, MIXED_CASE, DEBRIS = 0.8, -0.5, -3.0
_NOT_A_WORD = re.compile(
    r"[@=/#&+$€£:.,]|\d.*\d|^\d[^\W\d_]{1,3}$|[^\W\d_]\d$|^\\|\{.*\}|\(\w+$|[^\W\d_]{2}_[^\W\d_]{2}"
)


class Speller:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._candidates = cache(self._search)

    def best(self, token: str, before: str, after: str, opens_sentence: bool) -> tuple[str, float] | None:
        """The word to put in its place, and by how many powers of ten that is likelier."""
        lexicon, lower = self._lexicon, token.lower().replace("’", "'")
        if lexicon.listed(lower) >= COMMON or not (candidates := self._candidates(token)):
            return None
        is_plain = lower.replace("'", "").isalpha() and lower[-1] != "'"
        if is_plain and token[0].isupper():  # it may be a name, so only a common word can take its place
            least = 4.5 if opens_sentence else 5.5
            if lexicon.listed(lower) > (3.0 if opens_sentence else 0.0):
                return None
            candidates = [
                (word, cost) for word, cost in candidates if lexicon.listed(word) >= least and cost < 2 * LIKELY
            ]
        is_mixed = not (token[1:].islower() or token.isupper())
        standing = lexicon.zipf(lower) or (DEBRIS if not is_plain else MIXED_CASE if is_mixed else UNKNOWN)
        standing += lexicon.fit(before, lower, seen=lexicon.counts[lower]) + lexicon.fit(
            lower, after, seen=lexicon.counts[lower]
        )
        scored = []
        for phrase, cost in candidates:
            first, _, second = phrase.partition(" ")
            score = lexicon.zipf(first) + lexicon.fit(before, first) + lexicon.fit(second or first, after) - cost
            if second:  # counted as one word, as likely as its rarer half
                score += min(lexicon.zipf(second) - lexicon.zipf(first), 0) + lexicon.fit(first, second) - 1.5
            scored.append((score, phrase))
        if not scored:
            return None
        score, phrase = max(scored)
        is_capital = token[0].isupper() or (token[0] in "]1" and token[1:2] in ("\\", "V"))
        return phrase.capitalize() if is_capital else phrase, score - standing

    def _search(self, token: str) -> list[tuple[str, float]]:
        letters = sum(map(str.isalpha, token))
        is_code = token.isupper() or re.search(r"[a-z][A-Z][a-z]{2}|[A-Z]{2}", token)
        if not 2 <= len(token) <= MAX_LENGTH or not letters or is_code or _NOT_A_WORD.search(token):
            return []
        text = (token[0].lower() + token[1:]).replace("’", "'")
        if text.endswith("'s") or (re.match(r"\w{1,5}'\w{2}", text) and self._are_words(*text.split("'", 1))):
            return []
        if letters < 2 and not re.search("[{}^]", token):
            return []
        is_unknown = self._lexicon.listed(text) < RAREST
        found: dict[str, float] = {}
        seen: dict[tuple[int, str, str], float] = {}
        pending = [(0, "", "", 0.0)]  # the place in the token, a finished first word, the word so far, the cost
        while pending:
            at, first, word, cost = pending.pop()
            if (
                cost > MAX_COST
                or seen.get((at, first, word), MAX_COST + 1) <= cost
                or not self._lexicon.has_prefix(word)
            ):
                continue
            seen[at, first, word] = cost
            is_word = self._lexicon.zipf(word) >= RAREST and (len(word) > 1 or self._lexicon.listed(word) > 6.5)
            if at == len(text) and is_word and cost:
                found[f"{first} {word}".strip()] = cost
            elif at < len(text) and is_word and not first and is_unknown and len(word) > 1:
                pending.append((at, word, "", cost + (0.0 if text[at - 1] == "-" else SPLIT)))
            pending += [
                (at + step, first, word + own, cost + more)
                for step, own, more in self._steps(text, at, is_unknown and not cost)
            ]
        return list(found.items())

    def _are_words(self, first: str, second: str) -> bool:
        return first.isalpha() and first[-1] != "j" and self._lexicon.listed(second.lower()) >= RAREST

    def _steps(self, text: str, at: int, may_be_anything: bool) -> Iterator[tuple[int, str, float]]:
        """The ways to go on: how many characters were read, what was printed, and the cost."""
        letters, here = self._lexicon.letters, text[at : at + 1]
        if here.isalpha() or here == "'":
            yield 1, here.lower(), 0.0
        for reading, printed, cost in MISREADINGS.get(here, ()):
            if text.startswith(reading, at):
                yield len(reading), printed, cost
        for length in (1, 2, 3):  # a letter that fell to pieces
            pieces = text[at : at + length]
            if len(pieces) == length and sum(map(str.isalpha, pieces)) < min(length, 2) and not pieces.isdigit():
                yield from ((length, letter, BROKEN + 0.3 * length) for letter in letters)
                yield length, "", ANY
        if may_be_anything and len(text) > 4 and text.isalpha() and 0 < at < len(text):
            yield from ((1, letter, ANY) for letter in letters)
            yield from ((0, letter, ANY + 0.5) for letter in letters)
            yield 1, "", ANY + 0.5

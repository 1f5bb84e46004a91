"""Random text with the shape of real text. Its words are real and as frequent as in real text, but mean nothing."""

import functools
import re
from itertools import accumulate
from random import Random

import wordfreq

from corpus.words import load_words

LANGUAGES = {"en": 70, "es": 9, "it": 9, "de": 4, "fr": 4, "pt": 4}  # with their weights
VOCABULARY_SIZE = 12_000
FUNCTION_WORD_COUNT = 120  # The most frequent words are mostly articles, prepositions and pronouns.
_OFFENSIVE = re.compile(
    r"fuck|shit|bitch|cunt|nigg|porn|slut|whore|^(fag|rap(e|ist)|dick|cock|puss|ass(hole)?s?$|put[ao]|cazz)"
)


@functools.cache
def _load_vocabulary(language: str) -> tuple[list[str], list[float]]:
    """Return the words, and their cumulative weights."""
    words = [word for word in wordfreq.top_n_list(language, VOCABULARY_SIZE) if word.isalpha() and max(word) <= "ÿ"]
    words = [word for word in words if not _OFFENSIVE.search(word)]
    return words, list(accumulate(1 / (rank + 12) for rank in range(len(words))))


class RandomText:
    """Writes the text of one document. All of it is in Latin-1, apart from dashes and curly quotation marks."""

    def __init__(self, random: Random) -> None:
        self.random = random
        self.language = random.choices(list(LANGUAGES), list(LANGUAGES.values()))[0]
        self._words, self._weights = _load_vocabulary(self.language)
        self.number_share = random.choice([0.005, 0.02, 0.05, 0.12])  # of the words of prose
        self._reference_style = random.randrange(3)
        self.uses_title_case = self.language == "en" and random.random() < 0.6

    def words(self, count: int) -> list[str]:
        return self.random.choices(self._words, cum_weights=self._weights, k=count)

    def content_word(self) -> str:
        return self.random.choice(self._words[FUNCTION_WORD_COUNT:])

    def label(self, key: str) -> str:
        """Return a word under this key in the layout's word file, such as "Table" for `table_labels`."""
        tables = load_words("multilingual/layout")
        choices = tables.get(self.language, {}).get(key) or tables["en"][key]
        return str(choices[0] if self.random.random() < 0.7 else self.random.choice(choices)).capitalize()

    def phrase(self, low: int = 1, high: int = 5) -> str:
        """Return a noun phrase without a capital or a full stop."""
        count = self.random.randint(low, high)
        inner = [word if self.random.random() < 0.4 else self.content_word() for word in self.words(max(count - 2, 0))]
        return " ".join([self.content_word(), *inner, self.content_word()][:count])

    def heading(self, low: int = 1, high: int = 6) -> str:
        text = self.phrase(low, high)
        if self.uses_title_case:
            return " ".join(
                word.capitalize() if len(word) > 3 or not k else word for k, word in enumerate(text.split())
            )
        return text.capitalize()

    def name(self) -> str:
        initial = self.random.choice(["", "", f"{self.content_word()[0].upper()}. "])
        return f"{self.content_word().capitalize()} {initial}{self.content_word().capitalize()}"

    def year(self) -> int:
        return self.random.randint(1975, 2027)

    def number(self) -> str:
        value = 10 ** self.random.uniform(0, 5)
        amounts = [f"{value:,.0f}", f"${value:,.0f}", f"{value % 1000:.2f}", f"{value % 30:.0f}"]
        return self.random.choice([*amounts, f"{value % 100:.1f}%", str(self.year())])

    def sentence(self, low: int = 6, high: int = 32) -> str:
        parts = []
        for word in self.words(self.random.randint(low, high)):
            draw = self.random.random()
            if draw < self.number_share:
                word = self.number()
            elif draw > 0.93:
                word = self.random.choice([self.name(), self.name(), word.capitalize(), word[:4].upper()])
            elif draw > 0.92:
                word = self.random.choice(["({})", "“{}”", "{}-based", "{} –"]).format(self.phrase(1, 3))
            elif draw > 0.92 - self.number_share / 8:
                word = f"({self.content_word().capitalize()}{self.random.choice([',', ' et al.,', ''])} {self.year()})"
            parts.append(word + self.random.choices(["", ",", ";", ":"], [92, 7, 0.6, 0.4])[0])
        text = " ".join(parts).rstrip(",;:– ")
        return text[0].upper() + text[1:] + self.random.choices(".?", [50, 1])[0]

    def paragraph(self, low: int = 1, high: int = 7) -> str:
        return " ".join(self.sentence() for _ in range(self.random.randint(low, high)))

    def url(self) -> str:
        choice = self.random.choice
        path = "/".join(self.phrase(1, 4).replace(" ", "-") for _ in range(self.random.randint(0, 3)))
        start = choice(["www.", "https://", "https://www."])
        return f"{start}{self.content_word()}.{choice(['com', 'gov', 'org'])}/{path}"

    def doi(self) -> str:
        start, number = self.random.choice(["doi:", "DOI: ", "https://doi.org/"]), self.random.randint(1000, 9999)
        return f"{start}10.{number}/{self.content_word()}.{self.year()}.{number * 7}"

    def reference(self) -> str:
        """Return a reference in the document's style: APA, Vancouver or Chicago."""
        random, style = self.random, self._reference_style
        pattern = ("{0}, {1[0]}.", "{0} {1:.2}", "{0}, {2}")[style]
        names = [self.content_word() for _ in range(random.randint(1, (5, 7, 2)[style]))]
        authors = ", ".join(
            pattern.format(name.title(), name[::-1].upper(), self.content_word().title()) for name in names
        )
        title, source, year = self.phrase(3, 16).capitalize(), self.heading(1, 4), self.year()
        volume, page = random.randint(1, 90), random.randint(1, 900)
        pages = f"{page}–{page + random.randint(2, 30)}"
        if random.random() < 0.25:
            return f"{authors.rstrip('.')}. {title}. {self.heading(1, 2)}: {source}; {year}."
        return (
            f"{authors} ({year}). {title}. {source}, {volume}, {pages}.",
            f"{authors}. {title}. {source} {year};{volume}:{pages}.",
            f"{authors}. “{title}.” {source} {volume}, no. {page % 9 + 1} ({year}): {pages}.",
        )[style]

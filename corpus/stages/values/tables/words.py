"""The words that tables use to state their scale, their periods and the category of their rows."""

from functools import cache

from corpus.values.lexicon import load_lexicon
from corpus.values.tokens import PhraseLookup, phrase_set, word_set
from corpus.words import load_words


class TableWords:
    def __init__(self, language: str) -> None:
        words = load_words(language)["tables"]
        scales = [
            (word, multiplier)
            for word, multiplier in load_lexicon(language).numbers.scales.items()
            if multiplier >= 1000
        ]
        self.scales = PhraseLookup(
            scales + [(name, int(multiplier)) for multiplier, names in words["scales"].items() for name in names]
        )
        self.periods = PhraseLookup((name, int(months)) for months, names in words["periods"].items() for name in names)
        self.in_words = word_set(words["in"])
        self.on_words = word_set(words["on"])
        self.except_words = phrase_set(words["except"])
        self.per = word_set(words["per"])
        self.per_share = phrase_set(words["per_share"])
        self.shares = word_set(words["shares"])
        self.share_counts = phrase_set(words["share_counts"])
        self.share_capital = phrase_set(words["share_capital"])
        self.counts = phrase_set(words["counts"])
        self.scaled_counts = phrase_set(words["multitudes"])
        self.money_words = word_set(words["sums"])
        self.percent = phrase_set(words["percent"], ["%"])
        self.rates = phrase_set(words["rates"])
        self.totals = word_set(words["totals"])
        self.references = word_set(words["references"])


load_table_words = cache(TableWords)

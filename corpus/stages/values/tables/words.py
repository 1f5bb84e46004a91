"""The words with which tables state their scale, their periods and the nature of their rows."""

from functools import cache

from corpus.values.lexicon import lexicon_of
from corpus.values.tokens import Phrases, phrases, word_set
from corpus.words import words_of


class TableWords:
    def __init__(self, language: str) -> None:
        words = words_of(language)["tables"]
        scales = [(word, times) for word, times in lexicon_of(language).numbers.scales.items() if times >= 1000]
        self.scales = Phrases(
            scales + [(name, int(times)) for times, names in words["scales"].items() for name in names]
        )
        self.periods = Phrases((name, int(months)) for months, names in words["periods"].items() for name in names)
        self.ins = word_set(words["in"])
        self.ons = word_set(words["on"])
        self.excepts = phrases(words["except"])
        self.per = word_set(words["per"])
        self.per_share = phrases(words["per_share"])
        self.shares = word_set(words["shares"])
        self.share_counts = phrases(words["share_counts"])
        self.share_capital = phrases(words["share_capital"])
        self.counts = phrases(words["counts"])
        self.multitudes = phrases(words["multitudes"])
        self.sums = word_set(words["sums"])
        self.percent = phrases(words["percent"], ["%"])
        self.rates = phrases(words["rates"])
        self.totals = word_set(words["totals"])
        self.references = word_set(words["references"])


table_words = cache(TableWords)

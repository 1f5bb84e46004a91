"""The words that tables use to state their scale, their periods and the category of their rows."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from corpus.values.lexicon import load_lexicon
from corpus.values.tokens import PhraseLookup, phrase_set, word_set
from corpus.words import load_words

STEM_LENGTH = 5  # characters; the forms of a scale word agree in this many, and its abbreviations are shorter.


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
        self.head_counts = phrase_set(words["head_counts"])
        self.scaled_counts = phrase_set(words["multitudes"])
        self.money_words = word_set(words["sums"])
        self.percent = phrase_set(words["percent"], ["%"])
        self.rates = phrase_set(words["rates"])
        self.totals = word_set(words["totals"])
        self.references = word_set(words["references"])
        self.flows, self.balances = word_set(words["flows"]), word_set(words["balances"])
        self.prices = phrase_set(words["prices"])
        self.declarations = phrase_set(words["declarations"])
        self.tables_only = word_set(words["tables_only"])
        self.report_parts = word_set(words["report_parts"])
        self.ended, self.until, self.fiscal = (word_set(words[key]) for key in ("ended", "until", "fiscal"))
        self.opening, self.closing = phrase_set(words["opening"]), phrase_set(words["closing"])
        self.previous, self.events = phrase_set(words["previous"]), word_set(words["events"])
        self.limits = word_set(words["limits"])
        self.balance_cues = word_set(words["balance_cues"])
        self.schedules, self.thereafter = word_set(words["schedules"]), phrase_set(words["thereafter"])
        self.parts = PhraseLookup((name, int(part)) for part, names in words["parts"].items() for name in names)
        numbers = load_words(language)["numbers"]
        self.joiners = word_set(numbers["joiners"])
        self.number_words = word_set(*numbers["cardinals"].values(), map(str, range(1, 13)))
        # A text that has only these words, dates and durations names a period and nothing else.
        self.period_words = self.ended | self.until | self.fiscal | self.joiners | word_set(words["period_fillers"])
        self.period_words |= {word for lookup in (self.periods, self.parts) for word in _all_words(lookup)}
        # A label without digits and without these words says nothing about time.
        lookups = (self.periods, self.opening, self.closing)
        self.time_words = self.ended.union(*(lookup.by_first_word for lookup in lookups))
        self.unit_fillers = word_set(words["unit_fillers"])
        lexicon = load_lexicon(language)
        # A text without these words gives no hints.
        self.hint_words = {")", "000"}.union(
            self.shares,
            self.per,
            self.head_counts.by_first_word,
            *(lookup.by_first_word for lookup in (self.scales, lexicon.amounts.currencies, self.percent)),
            *(lookup.by_first_word for lookup in (self.per_share, self.share_counts, self.counts, self.scaled_counts)),
        )
        # These find the few blocks that are worth parsing. Each starts with a rare string, which is quick to look for.
        self.scale_stems = {name[:STEM_LENGTH] for name in self.scales.by_first_word if len(name) >= STEM_LENGTH}
        self.scale_statement = re.compile(
            rf"(?i)\b(?:{_any_of(self.in_words)}) (?:\S{{1,4}} ?)?(?:{_any_of(self.scale_stems)})"
        )
        spellings = (spelling for word in self.ended - self.until for spelling in (word, word.title(), word.upper()))
        self.period_end = re.compile(rf" (?:{_any_of(spellings)}) [^.:;]{{4,30}}?(?:19|20)\d\d")
        self.fiscal_year = re.compile(rf"(?:{_any_of(word[1:] for word in self.fiscal)}) (?:\w+ )?((?:19|20)\d\d)")
        fiscal, quarter, half = (_any_of(words[key]) for key in ("fiscal_year", "quarter", "half"))
        self.abbreviated_period = re.compile(
            rf"(?i)\b(?:(?P<fiscal>{fiscal})|(?P<quarter>(?:{quarter})[1-4]|[1-4](?:{quarter}))"
            rf"|(?P<half>(?:{half})[12]|[12](?:{half}))|(?P<months>[369]|12)m)"
            rf"[ '’-]*(?:(?:{fiscal}) ?)?(?P<year>\d{{4}}|\d\d)?\b"
        )

    def is_total(self, label: str) -> bool:
        words = label.lower().rstrip(":").split()
        return bool(words) and not self.totals.isdisjoint((words[0], words[-1], " ".join(words[:2])))


def _any_of(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words)))


def _all_words(lookup: PhraseLookup[int]) -> Iterator[str]:
    return (word for entries in lookup.by_first_word.values() for phrase, _ in entries for word in phrase)


load_table_words = cache(TableWords)

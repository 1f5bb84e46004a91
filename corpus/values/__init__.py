"""A library that parses amounts, dates and times in text.

text          the entry points, which return the values of a text or a block
scan          the single pass over a text that calls the parsers
numbers, powers, amounts, ranges, units, durations, dates, date_ranges, times
              the parsers; each parses one kind of value at a given token
signs         the minus sign before or after an amount
separators    what a currency says about the separator in "12,000"
identifiers   the rules for numbers in codes, or after a word such as "section"
bare_numbers  the rules for numbers without a unit, which may be years, labels or pronouns
base          the types that all parsers share
tokens        the tokenizer and phrase lookup
lexicon       the words of one language
conventions   how one document writes numbers, dates and currencies
nested        the conversion of a table to nested JSON

Positions are token indices. `i` is the token at which a parser starts, and an `end` is exclusive. The tokens before
`min_start` belong to an earlier value, so a parser must not include them.
"""

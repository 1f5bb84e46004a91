"""Finds the name of the company that a report or a statement is about."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from corpus.model.document import Block
from corpus.stages.figures.patterns import to_words
from corpus.stages.figures.titles import MAX_TITLE_LENGTH
from corpus.stages.figures.vocabulary import Vocabulary

COVER_BLOCKS = 60  # The cover of a filing is among the first blocks.
MAX_NAME_WORDS = 10
MAX_LEGAL_FORM_WORDS = 3  # as in "S.A. de C.V."
_FINAL_PUNCTUATION = re.compile(r"[,:;]$|(?<=\w{5})\.$")  # The full stop of "Inc." or "Corp." stays.


def find_registrant(blocks: Sequence[Block], vocabulary: Vocabulary) -> str | None:
    """Return the text above "Exact name of registrant" on the cover of an SEC filing."""
    lines = [line for block in blocks[:COVER_BLOCKS] for line in block.text.split("\n", COVER_BLOCKS)[:COVER_BLOCKS]]
    for previous, line in zip(["", *lines], lines, strict=False):
        for bracket in re.finditer(r"\([^()]*\)", line):
            if vocabulary.has("registrant", to_words(bracket[0])):
                text = line[: bracket.start()].strip() or previous
                # The name may share its line with the number of the file.
                name = re.split(r"\d-\d{3,}\S*", text)[-1].strip(" _\t")
                return find_name([name], vocabulary) or _if_short(name)
    return None


def find_name(lines: Iterable[str], vocabulary: Vocabulary) -> str | None:
    """Return the first name in these lines that has a legal form or is followed by "and subsidiaries"."""
    return next(filter(None, (_parse_name(line, vocabulary) for line in lines if len(line) <= MAX_TITLE_LENGTH)), None)


def find_commonest_name(blocks: Sequence[Block], vocabulary: Vocabulary) -> str | None:
    """Return the name that most headings and running heads have, or else the one on the cover."""
    lines = Counter(
        block.text
        for block_index, block in enumerate(blocks)
        if block.kind in ("title", "heading", "page_header", "page_footer") or block_index < COVER_BLOCKS
    )
    counts: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    for line, count in lines.items():
        if name := find_name([line], vocabulary):
            counts[spellings.setdefault(to_words(name), name)] += count
    return max(counts, key=counts.__getitem__, default=None)


def is_same_company(first: str, second: str, vocabulary: Vocabulary) -> bool:
    """Punctuation and spaces may differ, and a legal form may be abbreviated or left out."""
    legal_form = vocabulary.words["legal_forms"]
    names = [vocabulary.words["name_connectors"].sub("", to_words(name)) for name in (first, second)]
    if len({name.replace(" ", "") for name in names}) == 1:
        return True
    initials = {found[0][0] for name in names if (found := legal_form.search(name))}
    return len(initials) <= 1 and len({legal_form.sub("", name).replace(" ", "") for name in names}) == 1


def _parse_name(line: str, vocabulary: Vocabulary) -> str | None:
    tokens, start, end = line.split(), 0, 0
    for position, token in enumerate(tokens):
        is_after_name = _is_name(tokens[start:position], vocabulary)
        if is_after_name and vocabulary.words["after_company"].match(to_words(" ".join(tokens[position:]))):
            end = position
            break
        ends = range(min(position + MAX_LEGAL_FORM_WORDS, len(tokens)), position, -1)
        form_end = next((end for end in ends if _is_legal_form(tokens[position:end], vocabulary)), None)
        if is_after_name and form_end:
            end = form_end
        elif position >= end > 0 and token != "&":
            break
        elif not end and not _is_name_word(token, vocabulary):
            start = position + 1
    while start < end and (tokens[start].islower() or tokens[start][0] == "("):
        start += 1
    return _FINAL_PUNCTUATION.sub("", " ".join(tokens[start:end])) or None


def _is_legal_form(tokens: Sequence[str], vocabulary: Vocabulary) -> bool:
    return all(token[0].isalpha() for token in tokens) and vocabulary.is_only("legal_forms", to_words(" ".join(tokens)))


def _is_name_word(token: str, vocabulary: Vocabulary) -> bool:
    if token == "&" or vocabulary.is_only("name_connectors", to_words(token)):
        return True
    if token[0] == "(" and token[-1] == ")":  # as in "Acme (Holdings) Limited"
        return token[1].isupper()
    has_capital = any(map(str.isupper, token[:2])) or (token[0].isdigit() and any(map(str.isupper, token)))
    return has_capital and token[0].isalnum() and not token.endswith(":") and (")" not in token)


def _is_name(tokens: Sequence[str], vocabulary: Vocabulary) -> bool:
    """This is false for words such as "The" or "Consolidated and Parent", which also come before "Company"."""
    words = to_words(" ".join(tokens))
    if len(tokens) > MAX_NAME_WORDS or any(title.search(words) for title in vocabulary.titles.values()):
        return False
    for name in ("name_connectors", "qualifiers", "parent_only", "ignored"):
        words = vocabulary.words[name].sub("", words)
    return bool(words) and not vocabulary.is_only("ignored", to_words(tokens[-1]) if len(tokens[-1]) > 1 else "")


def _if_short(name: str) -> str | None:
    return name if 0 < len(name.split()) <= MAX_NAME_WORDS else None

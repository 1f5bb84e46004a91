"""A reference as a sequence for the CRF: its words, each with the punctuation before and after it."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

from corpus.stages.scholarly.words import folded, listed

WORD = re.compile(r"(?:https?:|www\.|10\.\d{4,9}/)\S*[\w/]|[^\W\d_]+|\d+")
_CUES = (
    "editors",
    "in",
    "volume",
    "issue",
    "pages",
    "and",
    "publishers",
    "meetings",
    "journals",
    "theses",
    "reports",
    "places",
)
_SIGNS = str.maketrans(
    {
        "–": "-",
        "—": "-",
        "‐": "-",
        "“": '"',
        "”": '"',
        "„": '"',
        "«": '"',
        "»": '"',
        "‘": "'",
        "’": "'",
        "`": "'",
        " ": None,
    }
)
_MONTHS = re.compile(
    "(?:jan|ene|gen|feb|mar|apr|abr|ma[yg]|jun|giu|jul|lug|aug|ago|sep|set|o[ct]t|nov|de?ic|dec)(?:|[a-z]*(?:ry|ch|il|e|y|st|er|o))"
)


@cache
def _cues() -> dict[str, str]:
    return {word: name for name in _CUES for word in listed(name)}


@lru_cache(maxsize=50_000)
def _traits(word: str) -> tuple[str, str, str, tuple[str, ...]]:
    """Its plain form, its shape, its class, and what else there is to say of it alone."""
    if word.isdecimal():
        shape = "year" if len(word) == 4 and "15" <= word < "21" else f"d{min(len(word), 5)}"
        return shape, shape, shape, ()
    if not word.isalpha():
        kind = "doi" if "10." in word else "url"
        return kind, kind, kind, ()
    plain = folded(word)
    case = "A" if word.isupper() else "a" if word.islower() else "Aa" if word.istitle() else "aA"
    shape = f"{case}{min(len(word), 4)}"
    kind = _cues().get(plain) or (
        "month" if _MONTHS.fullmatch(plain) else "roman" if re.fullmatch("[ivxlc]{2,}", plain) else shape
    )
    return plain, shape, kind, (f"p={plain[:4]}", f"s={plain[-3:]}") if len(plain) > 4 else ()


def features_of(text: str, words: Sequence[re.Match[str]]) -> list[list[str]]:
    edges = [0, *(at for word in words for at in word.span()), len(text)]
    gaps = [
        text[edges[k] : edges[k + 1]].translate(_SIGNS)[:4] or "_" * (edges[k] < edges[k + 1])
        for k in range(0, len(edges), 2)
    ]
    nothing = [("", "", "", ())] * 2
    traits = [*nothing, *(_traits(word[0]) for word in words), *nothing]
    kinds = [own[2] for own in traits[2:-2]]
    first_year = kinds.index("year") if "year" in kinds else len(words)
    last_editor = max((k for k, kind in enumerate(kinds) if kind == "editors"), default=-99)
    rows, depth, is_quoted, stops, since_in, previous_mark = [], 0, False, 0, "no", "^"
    for k in range(len(words)):
        (
            (_, shape2, kind2, _),
            (word1, shape1, kind1, _),
            (word, shape, kind, own),
            (next1, next_shape, next_kind, _),
            (_, _, last, _),
        ) = traits[k : k + 5]
        before, after = gaps[k], gaps[k + 1]
        depth = max(depth + before.count("(") + before.count("[") - before.count(")") - before.count("]"), 0)
        is_quoted ^= (before.count('"') + before.count("'") * (len(before) > 1)) % 2 == 1
        if before not in ("_", "", "-", "'"):
            previous_mark = before[-1] + kind
            stops += shape1 != "A1"
        since_in = "yes" if kind1 == "in" and gaps[max(k - 1, 0)] != "_" else since_in
        ahead = next((j for j in range(k + 1, min(k + 12, len(words))) if gaps[j] not in ("_", "", "-", "'")), None)
        rows.append([
            f"w={word}", f"h={shape}", f"k={kind}", *own, f"b={before}", f"a={after}", f"bka={before}|{kind}|{after}",
            f"w-={word1}", f"w+={next1}", f"k-={kind1}|{before}|{kind}", f"k+={kind}|{after}|{next_kind}",
            f"k--={kind2}|{gaps[k - 1] if k else '^'}|{kind1}|{before}",
            f"k++={after}|{next_kind}|{gaps[k + 2] if k + 2 < len(gaps) else '$'}|{last}",
            f"hh={shape2}|{shape1}|{shape}|{next_shape}", f"at={8 * k // len(words)}", f"end={min(len(words) - k, 6)}",
            f"n={min(stops, 7)}|{k > first_year}",
            f"in={since_in}|{min(depth, 1)}|{is_quoted}", f"open={previous_mark}",
            f"shut={gaps[ahead][0] + kinds[ahead] if ahead else '$'}", f"ed={0 < last_editor - k < 9}|{shape}",
        ])  # fmt: skip
    return rows

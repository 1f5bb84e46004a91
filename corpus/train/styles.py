"""Sets tagged references anew in the styles of the humanities, which the public training data mostly lacks."""

import random
import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from corpus.stages.scholarly.names import reference_names, surname_of
from corpus.train.tagged import OTHER, Tagged, labelled
from corpus.words import LANGUAGES, words_of

# Each style has its forms for an article, a chapter and a book. [a|b] is either.
_STYLES = (
    (  # notes and bibliographies in Italian and Spanish
        "{author}, <{title}>, [in |en ||]<{journal}>[,|] {volume}[ ({date})|, {date}], [pp. |p. |págs. |]{pages}.",
        "{author}, <{title}>, [in|en] {editor} ([a cura di|a c. di|ed.|eds.|edd.|coord.]), "
        "{book}, {where} {date}, pp. {pages}.",
        "{author}, <{title}>, [in|en] {book}, [a cura di|a c. di|ed. de|ed. by] {editor}, {where} {date}, pp. {pages}.",
        "{author}, {title}, {where} {date}[.|.|, p. {pages}.| ({note}).]",
        "{editor} ([a cura di|a c. di|ed.|eds.|edd.|coord.]), {title}, {where} {date}.",
    ),
    (  # author and year
        "{author}[ ({date}), | ({date}). | {date}, |, {date}, | ({date}): | ({date}) ]<{title}>[,|.] "
        "[in |in: ||]<{journal}>, {volume}, [pp. |]{pages}.",
        "{author}[ ({date}), | ({date}). | {date}, |, {date}, ]<{title}>, [in|in:|en|In] {editor} "
        "([a cura di|eds.|ed.|Hrsg.]), {book}, {where} pp. {pages}.",
        "{author}[ ({date}), | ({date}). | {date}, |, {date}, | ({date}): ]{title}[,|.] {place}[:|,] {publisher}.",
    ),
    (  # APA and Harvard, with what is online
        "{author} ({date}). {title}. {publisher}.[| {url}]",
        "{author} ({date}). {title}. {journal}, {volume}, [{pages}|{number}].[| {url}]",
        "{author} ({date}). {title}. In {book}[ (pp. {pages})|, {pages}]. [{publisher}. |]{url}",
        "{author}[ ({date}). |. {date}. |, {date}. ]<{title}>. "
        "[Retrieved from |Available at: |Disponibile su |||]{url}",
    ),
    (  # notes in English, and ABNT
        "{author}, “{title},” {journal} {volume} ({date}): {pages}.",
        "{author}, {title} ({place}: {publisher}, {date})[.|, {pages}.]",
        "{author}. {title}. {journal}, v. {volume}, p. {pages}, {date}.",
    ),
)
_LABELS = {"url": OTHER, "number": "pages"}
_NOTES = ("trad. it. Torino 1974", "rist. 1980", "ed. or. Paris 1965", "2a ed.", "repr. London 1971")


def restyled(references: Sequence[Tagged], count: int) -> Iterator[Tagged]:
    chance = random.Random(0)
    records = list(map(_fields, references))
    pools = {
        label: [own[label] for own in records if label in own]
        for label in ("author", "title", "journal", "book", "publisher", "place")
    }
    cues = [words_of(language)["articles"] for language in (*LANGUAGES, "common")]
    for label in ("publisher", "place"):
        pools[label] += [word.title() for own in cues for word in own[f"{label}s"] if len(word) > 3] * 8
    phrases = {language: _phrases(language, chance) for language in ("it", "es")}
    for _ in range(count if all(pools.values()) else 0):
        values = {label: chance.choice(pool) for label, pool in pools.items()}
        if (language := chance.choice(["it", "it", "es", None, None])) is not None:
            values |= {"title": next(phrases[language]), "book": next(phrases[language])}
            values["journal"] = chance.choice(
                [values["journal"], " ".join(next(phrases[language]).split()[:3]).title()]
            )
        form, page, year = chance.randrange(5), chance.randint(1, 600), chance.randint(1860, 2024)
        values["author"], values["editor"] = (_names(chance.choice(pools["author"]), form, chance) for _ in range(2))
        values |= {"date": str(year), "pages": f"{page}-{page + chance.randint(1, 40)}", "note": chance.choice(_NOTES)}
        values["volume"] = chance.choice(["{}", "{}", "{}, {}", "{}/{}", "vol. {}, n. {}", "XXIV", "LXI, {1}"]).format(
            chance.randint(1, 99), chance.randint(1, 4)
        )
        values |= {
            "url": chance.choice(["https://doi.org/10.1000/x1", "https://example.org/a"]),
            "number": str(97 * page),
        }
        yield _set(chance.choice(chance.choices(_STYLES, (5, 3, 3, 2))[0]), values, chance)


def _fields(tagged: Tagged) -> dict[str, str]:
    text, words, labels = labelled(tagged)
    runs = (
        (label, [word for _, word in own])
        for label, own in groupby(zip(labels, words, strict=True), lambda pair: pair[0])
    )
    return {label: text[run[0].start() : run[-1].end()] for label, run in runs}


def _phrases(language: str, chance: random.Random) -> Iterator[str]:
    """Runs of words as frequent as the language has them. They mean nothing, and are shaped like titles."""
    from wordfreq import top_n_list

    words = [word for word in top_n_list(language, 8000) if word.isalpha()]
    weights = [1 / (rank + 8) for rank in range(len(words))]
    while True:
        picked = chance.choices(words, weights, k=chance.randint(3, 12))
        picked = [word.title() if len(word) > 4 and chance.random() < 0.15 else word for word in picked]
        if len(picked) > 6 and chance.random() < 0.5:
            picked[3:5] = picked[3] + chance.choice(".:,"), picked[4].title()
        yield " ".join([picked[0].title(), *picked[1:]])


def _names(text: str, form: int, chance: random.Random) -> str:
    names = []
    for name in reference_names(text)[: chance.choice((1, 1, 2, 3))] or ["M. Rossi"]:
        surname = surname_of(name)
        given = re.findall(r"[^\W\d_]+", name.replace(surname, "")) or ["A"]
        initials = "".join(f"{word[0]}." for word in given[:2])
        full = given[0] if len(given[0]) > 2 else initials
        names.append(
            (
                f"{initials} {surname}",
                f"{initials} {surname}",
                f"{full} {surname}",
                f"{surname} {initials}",
                f"{surname.upper()}, {full}",
            )[form]
        )
    return chance.choice([", ", " - ", " – ", " e ", "; " if form > 2 else " and "]).join(names)


def _set(style: str, values: dict[str, str], chance: random.Random) -> Tagged:
    style = style.replace(
        "{where}", "[{place}|{place}|{place}, {publisher},|{publisher}, {place}|{place}: {publisher},]"
    )
    style = re.sub(r"\[([^\]]*)\]", lambda options: chance.choice(options[1].split("|")), style)
    style = re.sub(
        r"<([^>]*)>", lambda inner: chance.choice(["{}", "{}", "«{}»", "“{}”", "‘{}’"]).format(inner[1]), style
    )
    return [
        (_LABELS.get(part, part), values[part]) if k % 2 else (OTHER, part)
        for k, part in enumerate(re.split(r"[{}]", style))
    ]

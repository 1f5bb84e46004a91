"""Generates synthetic references in the citation styles of the humanities, which public training data mostly lacks."""

import random
import re
from collections.abc import Iterator, Sequence

from corpus.stages.scholarly.names import extract_surname, split_reference_names
from corpus.stages.scholarly.references.parser import merge_into_spans
from corpus.train.tagged import OTHER, TaggedReference, label_words
from corpus.words import LANGUAGES, load_words

# Each style has formats for an article, a chapter and a book. In a format, {name} is a field, [a|b] is a random choice,
# and <text> may be put in quotation marks.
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
    (  # APA and Harvard, including online sources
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
_STYLE_WEIGHTS = (5, 3, 3, 2)  # how often each style is chosen
_WHERE_FORMAT = "[{place}|{place}|{place}, {publisher},|{publisher}, {place}|{place}: {publisher},]"  # for {where}
_VOLUME_FORMATS = ("{}", "{}", "{}, {}", "{}/{}", "vol. {}, n. {}", "XXIV", "LXI, {1}")
_QUOTE_FORMATS = ("{}", "{}", "«{}»", "“{}”", "‘{}’")
_FIELD_LABELS = {"url": OTHER, "number": "pages"}  # any other field has its name as its label
_EDITION_NOTES = ("trad. it. Torino 1974", "rist. 1980", "ed. or. Paris 1965", "2a ed.", "repr. London 1971")


def generate_references(references: Sequence[TaggedReference], count: int) -> Iterator[TaggedReference]:
    """Yield `count` references that combine the fields of real ones. Yield none if a needed field never occurs."""
    rng = random.Random(0)
    records = list(map(_extract_fields, references))
    pools = {
        label: [record[label] for record in records if label in record]
        for label in ("author", "title", "journal", "book", "publisher", "place")
    }
    word_tables = [load_words(language)["articles"] for language in (*LANGUAGES, "common")]
    for label in ("publisher", "place"):
        pools[label] += [word.title() for table in word_tables for word in table[f"{label}s"] if len(word) > 3] * 8
    if not all(pools.values()):
        return
    titles = {language: _generate_titles(language, rng) for language in ("it", "es")}
    for _ in range(count):
        values = {label: rng.choice(pool) for label, pool in pools.items()}
        if (language := rng.choice(["it", "it", "es", None, None])) is not None:
            values |= {"title": next(titles[language]), "book": next(titles[language])}
            values["journal"] = rng.choice([values["journal"], " ".join(next(titles[language]).split()[:3]).title()])
        name_format, page, year = rng.randrange(5), rng.randint(1, 600), rng.randint(1860, 2024)
        for label in ("author", "editor"):
            values[label] = _format_names(rng.choice(pools["author"]), name_format, rng)
        values |= {
            "date": str(year),
            "pages": f"{page}-{page + rng.randint(1, 40)}",
            "note": rng.choice(_EDITION_NOTES),
            "volume": rng.choice(_VOLUME_FORMATS).format(rng.randint(1, 99), rng.randint(1, 4)),
            "url": rng.choice(["https://doi.org/10.1000/x1", "https://example.org/a"]),
            "number": str(97 * page),  # an article number, which some journals have in place of pages
        }
        (style,) = rng.choices(_STYLES, _STYLE_WEIGHTS)
        yield _render_reference(rng.choice(style), values, rng)


def _extract_fields(reference: TaggedReference) -> dict[str, str]:
    text, words, labels = label_words(reference)
    return {label: text[start:end] for label, start, end in merge_into_spans(words, labels)}


def _generate_titles(language: str, rng: random.Random) -> Iterator[str]:
    """Yield meaningless phrases that look like titles. Words are drawn about as often as the language uses them."""
    from wordfreq import top_n_list

    vocabulary = [word for word in top_n_list(language, 8000) if word.isalpha()]
    weights = [1 / (rank + 8) for rank in range(len(vocabulary))]
    while True:
        words = rng.choices(vocabulary, weights, k=rng.randint(3, 12))
        words = [word.title() if len(word) > 4 and rng.random() < 0.15 else word for word in words]
        if len(words) > 6 and rng.random() < 0.5:  # add a subtitle
            words[3:5] = words[3] + rng.choice(".:,"), words[4].title()
        yield " ".join([words[0].title(), *words[1:]])


def _format_names(text: str, name_format: int, rng: random.Random) -> str:
    """Rewrite up to three of the names in `text`, in one of five formats."""
    names = []
    for name in split_reference_names(text)[: rng.choice((1, 1, 2, 3))] or ["M. Rossi"]:
        surname = extract_surname(name)
        given_names = re.findall(r"[^\W\d_]+", name.replace(surname, "")) or ["A"]
        initials = "".join(f"{word[0]}." for word in given_names[:2])
        first_name = given_names[0] if len(given_names[0]) > 2 else initials
        variants = (
            f"{initials} {surname}",
            f"{initials} {surname}",
            f"{first_name} {surname}",
            f"{surname} {initials}",
            f"{surname.upper()}, {first_name}",
        )
        names.append(variants[name_format])
    return rng.choice([", ", " - ", " – ", " e ", "; " if name_format > 2 else " and "]).join(names)


def _render_reference(template: str, values: dict[str, str], rng: random.Random) -> TaggedReference:
    """Make the random choices in one format of a style, and fill in its fields."""
    template = template.replace("{where}", _WHERE_FORMAT)
    template = re.sub(r"\[([^\]]*)\]", lambda match: rng.choice(match[1].split("|")), template)
    template = re.sub(r"<([^>]*)>", lambda match: rng.choice(_QUOTE_FORMATS).format(match[1]), template)
    # Literal text and field names alternate.
    return [
        (_FIELD_LABELS.get(part, part), values[part]) if index % 2 else (OTHER, part)
        for index, part in enumerate(re.split(r"[{}]", template))
    ]

"""The fields of references against ParsCit's tagged sets; with --train, first makes the model that Corpus ships.

DATA has anystyle/ and grobid/, to train on, and parscit/, of which no string is trained on.
"""

import argparse
import random
import re
from collections import Counter
from pathlib import Path

from corpus.model.document import Reference
from corpus.stages.scholarly import references as shipped
from corpus.stages.scholarly.references.parser import ReferenceParser
from corpus.train.common import TrainingScore
from corpus.train.references import deduplication_key, train_references
from corpus.train.tagged import read_tagged_references

MOST_OF_A_FILE = 70  # of GROBID's references; a few long lists in one style would outweigh the rest
_TAG = re.compile(r"<(\w+)>(.*?)</\1>")
_FIELDS = {
    "author": "authors",
    "editor": "editors",
    "journal": "container",
    "booktitle": "container",
    "location": "place",
    "date": "year",
}
_CUES = re.compile(r"(?i)^\W*in\b|\bet\.? al\b|\b(?:and|e|eds?|edd|editors?|edited by|a cura di|a c\. di)\b")


def comparable(name: str, text: str) -> str:
    """Letters and digits, without the cues that the gold includes and we do not: "In", "eds.", "pp."."""
    if name in ("year", "volume", "pages"):
        found = re.search(r"\d{4}" if name == "year" else r"\d+|\b[IVXLC]+\b", text)
        return found[0] if found else ""
    return deduplication_key(
        _CUES.sub("", text) if name in ("authors", "editors") else re.sub(r"(?i)^\W*in\b", "", text)
    )


def wanted_in(line: str) -> set[tuple[str, str]]:
    first = {_FIELDS.get(tag, tag): text for tag, text in reversed(_TAG.findall(line))}
    return {
        (name, own) for name, text in first.items() if name in Reference._fields and (own := comparable(name, text))
    }


def found_in(reference: Reference, line: str) -> set[tuple[str, str]]:
    """Cora calls the publisher of a report its institution, and leaves that out of the measure."""
    names = {*_FIELDS.values(), "title", "volume", "pages"} | (set() if "<institution>" in line else {"publisher"})
    values = {name: getattr(reference, name) for name in names} | {"volume": reference.volume or reference.issue}
    texts = {name: " ".join(value) if isinstance(value, list) else value for name, value in values.items() if value}
    return {(name, own) for name, text in texts.items() if (own := comparable(name, text))}


def plain(line: str) -> str:
    return re.sub(r" ([,.])", r"\1", " ".join(re.sub(r"</?\w+>", " ", line).split()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--train", action="store_true")
    arguments = parser.parse_args()
    sets = {
        file.name: [line for line in file.read_text(errors="replace").splitlines() if _TAG.search(line)]
        for file in sorted(arguments.data.glob("parscit/*.txt"))
    }
    if arguments.train:
        tagged = [own for file in sorted(arguments.data.glob("anystyle/*.xml")) for own in read_tagged_references(file)]
        for entries in map(read_tagged_references, sorted(arguments.data.glob("grobid/*/*.xml"))):
            tagged += random.Random(0).sample(entries, min(len(entries), max(MOST_OF_A_FILE, len(entries) // 3)))
        unseen = {deduplication_key(plain(line)) for lines in sets.values() for line in lines}
        print(train_references(tagged, Path(shipped.__file__).parent, unseen))
    model = ReferenceParser()
    for name, lines in sets.items():
        wanted = Counter((line, *field) for line in lines for field in wanted_in(line))
        found = Counter((line, *field) for line in lines for field in found_in(model.parse(plain(line)), line))
        print(f"{name:32}{len(lines):5} references, F1 {TrainingScore.of(wanted, found, 0, len(lines)).f1:.3f}")


if __name__ == "__main__":
    main()

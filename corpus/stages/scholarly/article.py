"""Parts an article into header, body and bibliography, and reads the first and the last.

title, names, header   who wrote what
sections   the role of each
references   the list, its entries and their fields, and the citations of them
roles   a user's own model, over the rules
"""

from collections.abc import Iterator, Mapping, Sequence

from corpus.model.document import Block, Correction, Document, Reference
from corpus.resources.storage import Resource
from corpus.stages.scholarly.header import DateFinder, header_of, mark_header
from corpus.stages.scholarly.references.citations import find_citations
from corpus.stages.scholarly.references.listing import with_entries
from corpus.stages.scholarly.references.notes import cited_in, is_note
from corpus.stages.scholarly.references.parser import ReferenceParser
from corpus.stages.scholarly.roles import RoleModel
from corpus.stages.scholarly.sections import mark_roles
from corpus.stages.scholarly.words import folded

REFERENCES, ROLES = "references", "roles"  # their keys among the models of a run


class Articles:
    def __init__(self, models: Mapping[str, Resource]) -> None:
        self._parser = ReferenceParser(models[REFERENCES].folder if REFERENCES in models else None)
        self._roles = RoleModel(models[ROLES].folder) if ROLES in models else None

    def arrange(self, document: Document) -> None:
        """Gives blocks their kinds and zones. It may cut and join them, so it runs before anything points at them."""
        mark_header(document)
        before, document.blocks = document.blocks, with_entries(document.blocks)
        numbers = {id(block): number for number, block in enumerate(document.blocks)}
        for block in document.blocks:
            block.caption_of = None if block.caption_of is None else numbers.get(id(before[block.caption_of]))
        document.corrections = [_moved(change, before, document.blocks, numbers) for change in document.corrections]
        if self._roles:
            self._roles.apply(document.blocks)
        mark_roles(document.blocks)

    def read(self, document: Document, first_date: DateFinder) -> None:
        document.header = header_of(document, first_date)
        document.references = list(self._references(document.blocks))
        document.citations = list(find_citations(document.blocks, document.references))

    def _references(self, blocks: Sequence[Block]) -> Iterator[Reference]:
        """Those of the lists, and then those that only the notes have."""
        titles, last = set(), None
        for number, block in enumerate(blocks):
            if block.kind == "reference":
                yield (last := self._parser.parse(block.text, number, last))
                titles.add(folded(last.title or ""))
        last = None
        for number, block in enumerate(blocks):
            for last in cited_in(block.text, number, self._parser, last) if is_note(block) else ():  # noqa: B020
                if folded(last.title or "") not in titles:
                    titles.add(folded(last.title or ""))
                    yield last


def _moved(
    change: Correction, before: Sequence[Block], blocks: Sequence[Block], numbers: Mapping[int, int]
) -> Correction:
    """For the blocks of an earlier output. A change in a list of references is found again by the text around it."""
    if (number := numbers.get(id(before[change.block]))) is not None:
        return change._replace(block=number)
    text = before[change.block].text
    places = (
        (number, at + min(reach, change.start))
        for reach in (20, 5, 0)
        for number, block in enumerate(blocks)
        if block.kind == "reference"
        and (at := block.text.find(text[max(change.start - reach, 0) : change.end + reach])) >= 0
    )
    number, start = next(places)
    return change._replace(block=number, start=start, end=start + len(change.text))

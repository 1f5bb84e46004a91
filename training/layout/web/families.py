"""The families of documents: how each looks, and which blocks it has."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from training.layout.web import business, figures, maths, prose, tables
from training.layout.web.grids import write_designed_page, write_slide
from training.layout.web.pages import Content, write_flowing_page
from training.layout.web.theme import LANDSCAPE, MONO, PORTRAIT, SANS, SERIF, Look
from training.layout.web.writer import Block, Writer


class Family(NamedTuple):
    weight: int  # its number of documents, relative to other families
    look: Look
    content: Content
    write_page: Callable[[Writer, Content, bool], str] = write_flowing_page


_OFFICE = Look()
_DESIGNED = Look(
    fonts=SANS * 2 + SERIF[2:5],
    sizes=(7.5, 10.5),
    leadings=(1.2, 1.5),
    margins=(32, 60),
    columns=(2, 2, 3, 3),
    heading_scales=(1.2, 1.4, 1.6, 1.9, 2.2),
    colour_share=0.96,
    justified_share=0.12,
    numbered_share=0.08,
    footnote_share=0.15,
    is_designed=True,
)
_FILING = Look(
    fonts=SERIF[:3] + SANS[:2],
    sizes=(7.5, 10),
    leadings=(1.13, 1.25),
    margins=(12, 60),
    heading_scales=(1, 1, 1.1, 1.2),
    colour_share=0.15,
    justified_share=0.5,
    indented_share=0.35,
    numbered_share=0,
    footnote_share=0,
    is_filing=True,
    reprint_share=0.5,
)
_LEGAL = Look(
    fonts=SERIF[:4] + SANS[:3],
    sizes=(8, 12),
    leadings=(1.12, 1.3),
    margins=(15, 90),
    heading_scales=(1, 1, 1, 1.1),
    colour_share=0,
    justified_share=0.6,
    indented_share=0.5,
    footnote_share=0.03,
    furniture_share=0.65,
    is_legal=True,
    reprint_share=0.45,
)
_BOOK = Look(
    papers=((432, 648), (441, 666), (482, 680), (504, 720), (420, 595)),
    fonts=SERIF + SANS[4:6],
    sizes=(9, 11.5),
    margins=(42, 66),
    colour_share=0.1,
    justified_share=0.85,
    indented_share=0.8,
    footnote_share=0.6,
    furniture_share=1,
)
_JOURNAL = replace(
    _BOOK, papers=PORTRAIT, fonts=SERIF[:5] + SANS, sizes=(8.5, 10.5), columns=(1, 2, 2, 2), colour_share=0.35
)
_SLIDES = replace(
    _DESIGNED,
    papers=((720, 405), (720, 540), (960, 540)),
    sizes=(11, 19),
    leadings=(1.1, 1.35),
    columns=(2,),
    heading_scales=(1, 1.15),
    footnote_share=0,
    furniture_share=0.7,
)

_TEXT: dict[Block, float] = {prose.paragraph: 8, prose.section: 7, prose.items: 2.3, prose.run_in: 1, prose.aside: 1}
_REPORT = Content(
    _TEXT | {tables.table: 2, figures.figure: 2.5, prose.box: 0.6, figures.wrapped_photo: 0.5, prose.quotation: 0.3},
    starts={prose.contents: 0.08, prose.chapter: 0.1, tables.long_table: 0.04, prose.references: 0.03},
)
_MANUAL = Content(
    _TEXT
    | {prose.items: 5, tables.table: 3, figures.figure: 1.5, prose.code: 1.2, prose.box: 0.6, business.key_values: 0.8},
    starts={prose.contents: 0.1, tables.long_table: 0.12},
)
_POLICY = Content(
    _TEXT | {prose.items: 6, business.subclauses: 1, business.definitions: 0.4, tables.table: 0.7},
    starts={prose.section: 0.2},
)
_LETTER = Content(
    _TEXT | {business.closing: 1.5, business.key_values: 1, business.address: 0.7, business.addresses: 0.4},
    business.letterhead,
    {business.letterhead: 0.3},
)
_FORM = Content(
    {
        prose.section: 3,
        business.fields: 3,
        business.check_boxes: 1,
        business.questions: 2,
        business.key_values: 1,
        tables.table: 3,
        prose.aside: 1,
        business.signatures: 0.4,
    },
    starts={prose.chapter: 0.2},
)
_TEXTBOOK = Content(
    _TEXT
    | {
        figures.figure: 3,
        prose.box: 2,
        business.questions: 1,
        tables.table: 2,
        figures.wrapped_photo: 1,
        maths.equation: 2,
    },
    starts={prose.chapter: 0.2, prose.contents: 0.06},
)
_NOTES = Content(
    _TEXT
    | {
        tables.note_table: 6,
        prose.items: 1.5,
        tables.table: 0.4,
        business.addresses: 0.15,
        business.check_boxes: 0.4,
        business.signatures: 0.3,
    },
    tables.statement,
    {tables.statement: 0.25, prose.contents: 0.03},
)
_CONTRACT = Content(
    {
        business.article: 5,
        business.clause: 8,
        business.subclauses: 2,
        business.definitions: 1,
        business.notice: 1,
        prose.paragraph: 2,
        business.signatures: 1.5,
        business.address: 0.6,
        business.addresses: 0.2,
        tables.table: 0.2,
    },
    business.preamble,
    {business.article: 0.25},
)
_DEED = Content({business.deed_paragraph: 12, business.subclauses: 0.4}, business.deed_paragraph)
_CHAPTERS = Content(
    {
        prose.paragraph: 14,
        prose.section: 2,
        prose.quotation: 1,
        prose.verse: 0.4,
        prose.dialogue: 0.8,
        prose.drop_capital: 0.2,
        figures.figure: 1,
        prose.items: 0.5,
    },
    prose.chapter,
    {prose.chapter: 0.1, prose.references: 0.07, prose.contents: 0.05},
)
_ARTICLE = Content(
    _TEXT
    | {
        prose.paragraph: 16,
        prose.items: 1,
        tables.table: 1.2,
        figures.figure: 1.5,
        prose.quotation: 1,
        maths.equation: 1.5,
    },
    prose.front_matter,
    {prose.references: 0.2},
)
_STORY = Content(
    _TEXT | {prose.section: 10, prose.items: 1.6, prose.drop_capital: 0.2, business.closing: 0.3, business.address: 0.2}
)
_REVIEW = Content(
    _TEXT | {prose.section: 10, figures.figure: 1.2, tables.table: 0.7, prose.box: 0.6},
    starts={prose.chapter: 0.3, prose.contents: 0.03},
)

FAMILIES = {
    "annual": Family(5, _DESIGNED, _STORY, write_designed_page),
    "sustainability": Family(4, replace(_DESIGNED, papers=LANDSCAPE, columns=(3, 3, 4)), _STORY, write_designed_page),
    "brochure": Family(
        2, replace(_DESIGNED, sizes=(9, 12), columns=(1, 2, 2), furniture_share=0.6), _STORY, write_designed_page
    ),
    "magazine": Family(
        2,
        replace(
            _DESIGNED, fonts=SERIF + SANS, columns=(3, 3, 4), sizes=(8, 9.5), justified_share=0.6, indented_share=0.6
        ),
        _STORY,
        write_designed_page,
    ),
    "review": Family(3, _DESIGNED, _REVIEW),
    "slides": Family(3, _SLIDES, _STORY, write_slide),
    "report": Family(4, replace(_OFFICE, footnote_share=0.5, colour_share=0.65), _REPORT),
    "manual": Family(3, replace(_OFFICE, papers=PORTRAIT * 3 + LANDSCAPE[:1], numbered_share=0.65), _MANUAL),
    "policy": Family(2, _OFFICE, _POLICY),
    "factsheet": Family(
        1,
        replace(_DESIGNED, columns=(1,), sizes=(9, 11)),
        Content({prose.side_section: 8, figures.figure: 1, tables.table: 1}),
    ),
    "thesis": Family(1, replace(_OFFICE, leadings=(1.5, 2.2), indented_share=0.6, colour_share=0.1), _ARTICLE),
    "letter": Family(1, replace(_OFFICE, colour_share=0.2, numbered_share=0.1), _LETTER),
    "form": Family(1, _OFFICE, _FORM),
    "textbook": Family(
        2, replace(_OFFICE, papers=PORTRAIT + _BOOK.papers[2:4], sizes=(9, 12), leadings=(1.2, 1.7)), _TEXTBOOK
    ),
    "coursebook": Family(
        2,
        replace(
            _BOOK,
            fonts=SERIF + SANS,
            leadings=(1.35, 1.7),
            heading_scales=(1.3, 1.6, 2),
            justified_share=0.5,
            indented_share=0.4,
        ),
        _TEXTBOOK,
    ),
    "paper": Family(2, replace(_OFFICE, sizes=(9, 12), footnote_share=0.6, colour_share=0.25), _ARTICLE),
    "typewritten": Family(1, replace(_OFFICE, fonts=MONO, heading_scales=(1,), colour_share=0), _REPORT),
    "filing": Family(4, _FILING, _NOTES),
    "accounts": Family(
        2,
        replace(_DESIGNED, columns=(1, 1, 1, 2), numbered_share=0.6, heading_scales=(1, 1.2, 1.4), colour_share=0.6),
        _NOTES,
    ),
    "contract": Family(3, _LEGAL, _CONTRACT),
    "typescript": Family(
        1, replace(_LEGAL, fonts=MONO, sizes=(7.5, 11), leadings=(1.1, 1.6), justified_share=0.2), _CONTRACT
    ),
    "law": Family(
        1,
        replace(
            _LEGAL,
            columns=(1, 1, 2, 3),
            sizes=(8.5, 10.5),
            margins=(45, 70),
            reprint_share=0,
            furniture_share=1,
            footnote_share=0.3,
        ),
        _CONTRACT._replace(opening=prose.title),
    ),
    "deed": Family(
        1,
        replace(
            _LEGAL,
            fonts=MONO + SERIF[:1] + SANS[:1],
            sizes=(11, 13),
            leadings=(1.5, 2.2),
            margins=(80, 120),
            reprint_share=0,
            justified_share=1,
        ),
        _DEED,
    ),
    "book": Family(2, _BOOK, _CHAPTERS),
    "journal": Family(4, _JOURNAL, _ARTICLE),
    "ocrbook": Family(1, replace(_BOOK, is_ocr=True), _CHAPTERS),
    "ocroffice": Family(
        1,
        replace(_OFFICE, is_ocr=True, colour_share=0, fonts=SERIF + MONO),
        _POLICY._replace(opening=business.letterhead, starts={business.article: 0.2, tables.statement: 0.1}),
    ),
}

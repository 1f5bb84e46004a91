import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpus.stages.scholarly.names import split_reference_names
from corpus.stages.scholarly.references.parser import ReferenceParser
from corpus.stages.scholarly.sections import classify_heading
from tests.support import ENGLISH, ITALIAN, Sheet, corpus, rows_of, structure_of

BOLD = "Helvetica-Bold"
PARSER = ReferenceParser()
ENTRIES = [
    "Bianchi, L. (1998). Le strade del sale nella Toscana medievale e i loro mercati lungo la costa. Firenze: Olschki.",
    "—— (2004). Il porto e la città. Archivio Storico Italiano, 162(3), 411-438.",
    "Verdi, A., & Neri, P. (2011). Salt and the state in modern Europe, with notes on sources. London: Routledge.",
]


def add_paragraph(sheet, y, text, size=10):
    """Draw wrapped text, and return the y coordinate for the next paragraph."""
    sheet.text(72, y, *(lines := textwrap.wrap(text, 950 // size)), size=size)
    return y + 1.2 * size * len(lines) + 10


def make_article(entries=ENTRIES, citations="(Bianchi 2004; Verdi e Neri, 2011)", cover=False, hanging_indent=18):
    """Return the PDF of an Italian article whose last bibliography entry continues on a new page."""
    sheet = Sheet()
    if cover:
        sheet.text(72, 150, "Open Repository of the Northern Academy", font=BOLD, size=24)
        sheet.text(72, 300, "Suggested citation: see the record.", "Terms of use: for study only.").page()
    sheet.text(72, 90, "Rivista di Storia 12", font=BOLD, size=20)
    sheet.text(72, 140, "Il commercio del sale", "nel Mediterraneo", font=BOLD, size=16)
    sheet.text(72, 190, "Maria De Luca¹ e Paolo Riva²", size=12)
    sheet.text(72, 212, "¹ Università di Pisa, maria@example.org ² Istituto Storico Italiano", size=8)
    y = add_paragraph(sheet, 236, "Pubblicato: 4 marzo 2019. DOI: 10.1234/rs.2019.7", size=8)
    for text in (
        f"Riassunto. {ITALIAN} {ITALIAN}",
        "Parole chiave: sale; porti",
        f"Abstract: {ENGLISH} {ENGLISH}",
        "Keywords: salt, ports",
    ):
        y = add_paragraph(sheet, y, text, size=9)
    for heading in ("1. Introduzione", "2. Conclusioni"):
        sheet.text(72, y + 14, heading, font=BOLD, size=12)
        y = add_paragraph(sheet, y + 34, f"{ITALIAN} Lo dicono in molti {citations}. {ITALIAN} {ITALIAN} {ITALIAN}")
    sheet.text(72, y + 14, "Bibliografia", font=BOLD, size=12)
    y += 34
    for number, entry in enumerate(entries):
        for index, line in enumerate(textwrap.wrap(entry, 85)):
            if number == len(entries) - 1 and index == 1:
                sheet.page()
                y = 100
            sheet.text(72 + hanging_indent if index else 72, y, line)
            y += 12
    return sheet.pdf()


def process_article(data):
    return structure_of(data, scholarly__enabled=True)


@pytest.mark.parametrize("cover", [False, True])
def test_the_header_is_extracted_despite_a_banner_and_a_cover_sheet(cover):
    header = process_article(make_article(cover=cover)).header
    assert (header.title, header.authors) == ("Il commercio del sale nel Mediterraneo", ["Maria De Luca", "Paolo Riva"])
    assert header.affiliations == ["Università di Pisa", "Istituto Storico Italiano"]
    assert header.abstracts == [("it", f"{ITALIAN} {ITALIAN}"), ("en", f"{ENGLISH} {ENGLISH}")]
    assert header.keyword_lists == [("it", ["sale", "porti"]), ("en", ["salt", "ports"])]
    assert (header.abstract, header.doi, header.date) == (header.abstracts[0].text, "10.1234/rs.2019.7", "2019-03-04")


@pytest.mark.parametrize("hanging_indent", [18, 0])
def test_entries_are_split_across_pages_and_a_dash_repeats_the_author(hanging_indent):
    document = process_article(make_article(hanging_indent=hanging_indent))
    assert [reference.text for reference in document.references] == ENTRIES
    second = document.references[1]
    assert (second.authors, second.title, second.container) == (
        ["Bianchi, L."],
        "Il porto e la città",
        "Archivio Storico Italiano",
    )
    assert (second.type, second.year, second.volume, second.issue, second.pages) == (
        "article",
        "2004",
        "162",
        "3",
        "411-438",
    )
    assert [(citation.text, citation.reference) for citation in document.citations[:2]] == [
        ("Bianchi 2004", 1),
        ("Verdi e Neri, 2011", 2),
    ]


def test_numbered_citations_are_linked_to_their_entries():
    numbered = [f"[{index}] {entry.replace('——', 'Id.')}" for index, entry in enumerate(ENTRIES, 1)]
    document = process_article(make_article(numbered, citations="[1-2], [3] ma non [9]", hanging_indent=0))
    assert [(citation.text, citation.reference) for citation in document.citations[:3]] == [
        ("[1-2]", 0),
        ("[1-2]", 1),
        ("[3]", 2),
    ]
    assert (len(document.citations), document.references[1].authors) == (6, ["Bianchi, L."])


def test_full_citations_in_footnotes_are_references():
    sheet = Sheet()
    add_paragraph(sheet, 200, f"{ITALIAN} " * 12)
    notes = [
        "¹ Cfr. G. Rossi, Il grano e la fame, Einaudi, Torino 1987, p. 45; "
        "Id., Mercanti di mare, in «Studi Storici», 31 (1990), pp. 5-30.",
        "² G. Rossi, Il grano, cit., p. 50. Nel 1348 la città si svuotò.",
        "³ See Anne Marsh, Bread and Power (Oxford: Oxford University Press, 2001), 17.",
    ]
    y = 660
    for note in notes:
        y = add_paragraph(sheet, y, note, size=8) - 6
    document = process_article(sheet.pdf())
    assert [(reference.authors, reference.title, reference.year) for reference in document.references] == [
        (["G. Rossi"], "Il grano e la fame", "1987"),
        (["G. Rossi"], "Mercanti di mare", "1990"),
        (["Anne Marsh"], "Bread and Power", "2001"),
    ]
    assert {document.blocks[reference.block].kind for reference in document.references} == {"footnote"}


def test_only_the_abstracts_and_the_body_are_annotated(tmp_path):
    (tmp_path / "a.pdf").write_bytes(make_article())
    corpus("run", tmp_path / "a.pdf", "-o", tmp_path / "out", "--config", "scholarly")
    row = rows_of(tmp_path / "out")["a.pdf"]
    annotated = {
        (block["zone"], block["kind"], block["role"])
        for block in (row["blocks"][index] for index in row["tokens"]["block"])
    }
    body = {("body", kind, role) for kind in ("heading", "paragraph") for role in ("introduction", "conclusion")}
    assert annotated == {("header", "abstract", None), *body}
    assert (row["warnings"], len(row["references"]), row["header"]["date"]) == ([], 3, "2019-03-04")


@pytest.mark.parametrize(
    ("heading", "role"),
    [
        ("2 | Materials and Methods", "method"),
        ("III. RISULTATI E DISCUSSIONE", "results"),
        ("D I S C U S I Ó N", "discussion"),
        ("Ringraziamenti", "acknowledgements"),
        ("References to the sea in Dante", None),
    ],
)
def test_headings_are_classified_by_section_role(heading, role):
    assert classify_heading(heading) == role


@pytest.mark.parametrize(
    "names",
    [
        ["Smith, J. K.", "van Dam, A."],
        ["Smith JK", "Dam A"],
        ["J. K. Smith", "Anna van Dam"],
        ["Smith, John", "Anna Dam"],
    ],
)
def test_names_are_split_in_any_citation_style(names):
    assert split_reference_names(", ".join(names)) == split_reference_names(" and ".join(names)) == names


@given(st.text("Ab 1.,;:()[]“”—é\n", max_size=80))
def test_any_text_is_parsed_without_an_error(text):
    reference = PARSER.parse(text)
    assert reference.text == text
    assert set(reference.title or "") <= set(text)

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpus.model.document import Block, Box, Document
from corpus.places import boxes_of
from corpus.stages.correct.correction import correct
from corpus.util.timing import StageTimer
from tests.support import ENGLISH, structure_of


def correct_text(text, language="en", boxes=()):
    document = Document("test", blocks=[Block("paragraph", text, language=language, ocr=True, boxes=boxes)])
    correct(document, False, StageTimer())
    return document


@pytest.mark.parametrize(
    ("language", "read", "printed"),
    [
        ("en", "Tlie cornmittee met iu the morning, ver}' early", "The committee met in the morning, very early"),
        ("es", "el cornprador firma la escritnra del inmueb1e", "el comprador firma la escritura del inmueble"),
        ("it", "la bib1ioteca conserva alcnni docurnenti", "la biblioteca conserva alcuni documenti"),
    ],
)
def test_typical_confusions_are_undone_and_recorded(language, read, printed):
    document = correct_text(read, language)
    assert document.blocks[0].text == printed
    changed = [(a.rstrip(","), b.rstrip(",")) for a, b in zip(read.split(), printed.split(), strict=True) if a != b]
    assert [(change.original, printed[change.start : change.end]) for change in document.corrections] == changed


def test_names_identifiers_and_amounts_are_unchanged_even_in_a_noisy_text():
    kept = (
        "Mr Arnal and Ms Callan paid $l8,3O0 on 1O/03 for lot B1O, user_name, a4ba, 3'S, 5mg, ES91 and www.exarnple.org"
    )
    assert correct_text(f"tlie cornmittee: {kept}").blocks[0].text == f"the committee: {kept}"


def test_the_neighbours_decide_between_two_words():
    assert correct_text("tlie cornmittee cut off his hcad").blocks[0].text.endswith("his head")
    assert correct_text("tlie cornmittee has a hau of fame").blocks[0].text.endswith("a hall of fame")
    assert correct_text("tlie cornmittee rode in a tum of events").blocks[0].text.endswith("a turn of events")


def test_the_boxes_of_lines_move_with_their_text():
    boxes = [Box(1, 0, 0, 10, 9, 0, 15, None, "0 200 300 500"), Box(1, 0, 9, 9, 18, 16, 26)]
    (block,) = correct_text("tlie cornmittee rnet today", boxes=boxes).blocks
    assert [block.text[box.start : box.end] for box in block.boxes] == ["the committee", "met today"]
    assert boxes_of(block.text, block.boxes, 4, 13)[0][1:5] == (5, 0, 10, 9)


def test_born_digital_text_is_corrected_only_when_asked():
    data = ENGLISH.replace("the report", "tlie report").encode()
    assert not structure_of(data).corrections
    assert structure_of(data, correct__text="all").blocks[0].text == ENGLISH


@given(st.text("tlie rn1}'-^3j:\"A", max_size=60))
def test_the_original_text_can_be_restored_from_the_corrections(text):
    document = correct_text(text)
    restored = document.blocks[0].text
    for change in reversed(document.corrections):
        restored = restored[: change.start] + change.original + restored[change.end :]
    assert restored == text

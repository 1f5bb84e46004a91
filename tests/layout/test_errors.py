import pytest

from corpus.stages.layout import analysis, blocks, continuation
from corpus.stages.read.sample import VARIED_SAMPLE_PDF
from tests.support import ENGLISH, SPANISH, Sheet, structure_of


def fail(*arguments):
    raise ValueError("a bug in a rule")


@pytest.mark.parametrize(
    ("module", "rule", "pages"),
    [
        (analysis, "segment_page", {1, 2}),
        (analysis, "mark_declared_headings", {None}),
        (continuation, "_join_to_earlier", {1, 2}),
        (blocks, "_build_text_block", {1, 2}),
    ],
)
def test_an_error_in_a_rule_gives_a_warning_and_costs_no_text(monkeypatch, module, rule, pages):
    monkeypatch.setattr(module, rule, fail)
    document = structure_of(Sheet().text(50, 300, ENGLISH).page().text(50, 300, SPANISH).pdf())
    assert [block.text for block in document.blocks] == [ENGLISH, SPANISH]
    assert {warning.page for warning in document.warnings if warning.kind == "layout_error"} == pages
    assert any("a bug in a rule" in warning.message for warning in document.warnings if warning.kind == "traceback")


def test_the_other_pages_keep_their_structure(monkeypatch):
    def fail_on_first_page(layout, page, *rest, initialise=analysis.PageLayout.__init__):
        (fail if page.number == 1 else initialise)(layout, page, *rest)

    monkeypatch.setattr(analysis.PageLayout, "__init__", fail_on_first_page)
    sheet = Sheet()
    for _ in range(2):
        sheet.text(50, 300, ENGLISH).text(50, 400, SPANISH).page()
    assert [block.text for block in structure_of(sheet.pdf()).blocks] == [f"{ENGLISH} {SPANISH}", ENGLISH, SPANISH]


def test_the_varied_sample_has_what_it_takes_to_compile_the_kernels_of_tables_and_figures():
    document = structure_of(VARIED_SAMPLE_PDF)
    assert [block.kind for block in document.blocks[1:]] == ["table", "table", "figure"]
    assert {warning.kind for warning in document.warnings} == {"hidden_content"}

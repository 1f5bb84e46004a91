from tests.read.office_files import ODF_NAMESPACES, odf, read

LIST_STYLE = """<list-style name="L"><list-level-style-number level="1" num-format="A" num-prefix="Art. "/>
    <list-level-style-number level="2" num-format="1" num-suffix=")" display-levels="2"/></list-style>"""


def test_lists_show_outer_levels_and_continue_each_other():
    body = """<list style-name="L" id="a"><list-item><p>a</p><p>b</p><list><list-item><h>c</h></list-item></list>
        </list-item></list><list style-name="L"><list-item start-value="5"><p>d</p></list-item></list>
        <list style-name="L" continue-list="a"><list-header><p>e</p></list-header>
        <list-item><p>f</p></list-item></list>"""
    assert read(odf(body, LIST_STYLE)) == ("Art. A a|b|A.1) c|Art. E d|e|Art. B f", [])


def test_hidden_sections_and_paragraphs_are_left_out():
    body = '<p>a</p><section display="none"><p>b</p></section><p>c<hidden-paragraph is-hidden="true"/></p>'
    assert read(odf(body)) == ("a", ["hidden_content"])


def test_a_span_can_turn_off_the_format_of_its_paragraph():
    style = '<style family="{}" name="S"><text-properties text-line-through-style="{}"/></style>'.format
    body = '<p style-name="S">old<span style-name="S">new</span>old</p>'
    assert read(odf(body, style("paragraph", "solid") + style("text", "none"))) == ("new", ["struck_text"])


def test_deletions_and_prompts_are_left_out_and_fields_and_controls_are_read():
    body = """<tracked-changes><changed-region id="c"><deletion/></changed-region></tracked-changes>
        <forms><form><checkbox id="k" current-state="checked" label="Paid"/></form></forms>
        <p><title>Fee</title> <change-start change-id="c"/>40<change-end change-id="c"/>55
        <placeholder>name</placeholder><control control="k" anchor-type="as-char"/></p>"""
    assert read(odf(body)) == ("Fee 55 ☒ Paid", [])


def test_a_shape_follows_its_paragraph_and_repeated_cells_are_written_out():
    body = """<p>a<custom-shape anchor-type="char"><p>b</p></custom-shape>c</p>
        <table><table-row xmlns:t="urn:oasis:names:tc:opendocument:xmlns:text:1.0">
        <table-cell t:number-columns-repeated="2"><p>1</p></table-cell></table-row></table>"""
    assert read(odf(body)) == ("ac|b|1\t1", [])


def test_only_the_headers_of_used_page_styles_are_read():
    masters = "".join(
        f'<master-page name="{name}"><header><p>{name}</p></header></master-page>' for name in ("Standard", "B")
    )
    assert read(odf("<p>a</p>", files={"styles.xml": f"<r {ODF_NAMESPACES}>{masters}</r>"})) == ("Standard|a", [])


def test_the_lists_of_one_box_on_a_slide_count_together():
    item = '<list style-name="L"><list-item><p>x</p></list-item></list>'
    page = f"<page><frame>{item}{item}</frame><frame>{item}</frame></page>"
    assert read(odf(page, LIST_STYLE, "presentation")) == ("Art. A x|Art. B x|Art. A x", [])

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpus.stages.read.markup.numbering import format_number
from corpus.stages.read.markup.word_fields import display_field
from tests.read.office_files import docx, read, rtf, run


def item(text, depth=0, list_id=1, mark=""):
    return f'<p><pPr><numPr><ilvl w:val="{depth}"/><numId w:val="{list_id}"/></numPr><rPr>{mark}</rPr></pPr>{text}</p>'


def level(depth, number_format, pattern, more=""):
    return f'<lvl w:ilvl="{depth}"><numFmt w:val="{number_format}"/><lvlText w:val="{pattern}"/>{more}</lvl>'


def field(code, result="", form=""):
    begin = f'<r><fldChar w:fldCharType="begin">{form}</fldChar></r>'
    return f'{begin}{code}<r><fldChar w:fldCharType="separate"/></r>{result}<r><fldChar w:fldCharType="end"/></r>'


NUMBERING = f"""<abstractNum w:abstractNumId="1"><styleLink w:val="L"/>{level(0, "upperRoman", "%1.")}
    {level(1, "decimalZero", "%1.%2", '<isLgl/><pStyle w:val="S"/>')}
    {level(2, "lowerLetter", "(%3)", '<lvlRestart w:val="0"/>')}
    </abstractNum><abstractNum w:abstractNumId="2"><numStyleLink w:val="L"/></abstractNum>
    <num w:numId="1"><abstractNumId w:val="1"/></num><num w:numId="2"><abstractNumId w:val="2"/></num>
    <num w:numId="3"><abstractNumId w:val="1"/>
    <lvlOverride w:ilvl="0"><startOverride w:val="7"/>{level(0, "ordinalText", "%1:")}</lvlOverride></num>"""


def test_numbers_follow_levels_list_styles_overrides_and_restarts():
    x = run("x")
    body = item(x) + f'<p><pPr><pStyle w:val="S"/></pPr>{x}</p>' + item(x, 2) + item(x, 0, 2) + item(x, 1) + item(x, 2)
    body += item(x, 0, 3) + item(x, 0, 3) + item(x, 0, 0)
    styles = '<style w:styleId="S"><pPr><numPr><numId w:val="1"/></numPr></pPr></style>'
    expected = "I. x|1.01 x|(a) x|II. x|2.01 x|(b) x|Seventh: x|Eighth: x|x"
    assert read(docx(body, numbering=NUMBERING, styles=styles)) == (expected, [])


@pytest.mark.parametrize(
    ("number", "name", "expected"),
    [(22, "ordinal", "22nd"), (12, "ordinal", "12th"), (3, "russianLower", "в"), (5, "chicago", "**"),
     (10, "chineseCounting", "十"), (21, "chineseCounting", "二十一"), (1, "chineseCounting", "一"), (4, "new", "4")],
)  # fmt: skip
def test_number_formats(number, name, expected):
    assert format_number(number, name) == expected


def test_deleted_moved_and_hidden_paragraphs_take_no_number():
    body = item(f"<del>{run('gone')}</del>", mark="<del/>") + item(
        f"<moveFrom>{run('moved')}</moveFrom>", mark="<moveFrom/>"
    )
    body += item(run("unseen", "<vanish/>"), mark="<vanish/>") + item(run("One "), mark="<del/>") + item(run("clause"))
    assert read(docx(body, numbering=NUMBERING)) == ("I. One clause", ["hidden_content"])


@settings(derandomize=True, max_examples=25)
@given(st.lists(st.tuples(st.booleans(), st.booleans()), max_size=8))
def test_accepting_changes_keeps_all_other_text_in_order(changes):
    body = expected = ""
    for k, (loses_text, loses_mark) in enumerate(changes):
        text = f"<del>{run('old')}</del>" if loses_text else run(f"w{k}")
        body += item(text, list_id=0, mark="<del/>" if loses_mark else "")
        expected += ("" if loses_text else f"w{k}") + ("" if loses_mark else "|")
    assert read(docx(f"{body}<p>{run('end')}</p>"))[0].split("|") == list(filter(None, f"{expected}end".split("|")))


def test_deleted_rows_and_cells_are_left_out():
    a, b = (f"<tc><p>{run(text)}</p></tc>" for text in "ab")
    gone = f"<tc><tcPr><cellDel/></tcPr><p>{run('gone')}</p></tc>"
    assert read(docx(f"<tbl><tr>{a}{gone}{b}</tr><tr><trPr><del/></trPr>{a}{a}</tr></tbl>")) == ("a\tb", [])


def test_fields_and_controls_show_their_values_but_no_codes_or_prompts():
    menu = '<ffData><ddList><result w:val="1"/><listEntry w:val="red"/><listEntry w:val="blue"/></ddList></ffData>'
    body = field("", form="<ffData><checkBox><checked/></checkBox></ffData>") + field("", form=menu)
    body += field("<r><instrText>IF </instrText></r>" + field("", run("inner")), run(" outer"))
    body += f"<sdt><sdtPr><showingPlcHdr/></sdtPr><sdtContent>{run('Click here')}</sdtContent></sdt>"
    body += (
        field(r'<r><instrText>SYMBOL 179 \f "Symbol"</instrText></r>') + '<r><sym w:font="Symbol" w:char="F070"/></r>'
    )
    assert read(docx(f"<p>{body}</p>")) == ("☒ blue outer ≥π", [])


@pytest.mark.parametrize(
    ("code", "expected"),
    [(r"EQ \r(,x+1)", "√(x+1)"), (r"EQ 10\s\up4(5)", "10^5"), (r"EQ \f(\f(1,2),a+b)", "(1/2)/(a+b)"), ("XE a", "")],
)
def test_field_codes(code, expected):
    assert display_field(code).strip() == expected


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("c.html", "<h1>Mended café</h1>"),
        ("c.txt", "Mended café".encode("utf-8-sig")),
        ("c.rtf", rtf(r"Mended caf\'e9")),
        ("c.docx", docx(f"<p>{run('Mended café')}</p>")),
        ("c.mht", "MIME-Version: 1.0\nContent-Type: text/html; charset=iso-8859-1\n"
         "Content-Transfer-Encoding: quoted-printable\n\n<p>Mended caf=E9</p>"),
    ],
    ids=["html", "text", "rtf", "docx", "mht"],
)  # fmt: skip
def test_an_included_file_is_read_in_its_place(name, data):
    body = f'<p>{run("a")}</p><altChunk r:id="c"/><p>{run("b")}</p>'
    assert read(docx(body, {name: data})) == ("a|Mended café|b", [])


def test_charts_and_diagrams_follow_their_paragraph():
    chart = """<rich><p><t>Sales</t></p></rich><ser><tx><v>Fish</v></tx><cat><pt idx="0">May</pt></cat>
        <val><numCache><formatCode>0%</formatCode><pt idx="0">0.07</pt></numCache></val></ser>"""
    diagram = "".join(f'<pt modelId="{k}"><p><t>{text}</t></p></pt>' for k, text in enumerate(["", "Pay", "Book"]))
    diagram += '<cxn srcId="0" destId="1" srcOrd="1"/><cxn srcId="0" destId="2" srcOrd="0"/>'
    body = f'<p><r><chart r:id="c"/><relIds r:dm="d"/></r>{run("See")}</p>'
    assert read(docx(body, c=chart, d=diagram)) == ("See|Sales; May; Fish: 7%|Book|Pay", [])


def test_one_alternative_is_read_and_an_unknown_element_warns():
    box = f"<txbxContent><p>{run('Box')}</p></txbxContent>"
    choose = "<r><AlternateContent><Choice>{}</Choice><Fallback>{}</Fallback></AlternateContent></r>".format
    body = run("Hi ") + choose('<x:symEx x:char="1F600"/>', "<t>😀</t>") + choose(box, box) + "<x:new>text</x:new>"
    assert read(docx(f"<p>{body}</p>")) == ("Hi 😀|Box", ["unread_content"])


def test_a_header_that_is_turned_off_is_left_out():
    body = f'<p>{run("Text")}</p><sectPr><headerReference w:type="first" r:id="header"/>{{}}</sectPr>'
    header = f"<p>{run('Draft')}</p>"
    assert [read(docx(body.format(on), header=header))[0] for on in ("", "<titlePg/>")] == ["Text", "Draft|Text"]

"""Character formats mean the same in every office format."""

import pytest

from corpus.errors import DocumentError
from corpus.stages.read.symbol_fonts import decode_symbols
from tests.read.office_files import docx, odf, pptx, read, rtf, run

# Each format's setting for DOCX, PPTX, OpenDocument and RTF.
SETTINGS = {
    "symbol": ('<rFonts w:ascii="Symbol"/>', '><latin typeface="Symbol"/', 'font-name="Symbol"', r"\f1"),
    "dingbat": ('<rFonts w:ascii="Wingdings"/>', '><latin typeface="Wingdings"/', 'font-name="Wingdings"', r"\f2"),
    "struck": ("<dstrike/>", 'strike="sngStrike"', 'text-line-through-style="solid"', r"\strike"),
    "capitals": ("<caps/>", 'cap="all"', 'text-transform="uppercase"', r"\caps"),
    "raised": ('<vertAlign w:val="superscript"/>', 'baseline="30000"', 'text-position="33% 58%"', r"\super"),
    "lowered": ('<vertAlign w:val="subscript"/>', 'baseline="-25000"', 'text-position="sub 58%"', r"\sub"),
    "hidden": ("<vanish/>", None, 'display="none"', r"\v"),
}


def make_files(setting, before, runs, after):
    word, slide, style, control = SETTINGS[setting]
    yield docx(f"<p>{run(before)}{''.join(run(text, word) for text in runs)}{run(after)}</p>")
    styled = "".join(run(text, '<rStyle w:val="B"/>') for text in runs)
    styles = f'<style w:styleId="A"><rPr>{word}</rPr></style><style w:styleId="B"><basedOn w:val="A"/></style>'
    yield docx(f"<p>{run(before)}{styled}{run(after)}</p>", styles=styles)
    if slide:
        properties = f"<rPr {slide}></rPr>" if slide[0] == ">" else f"<rPr {slide}/>"
        middle = "".join(f"<r>{properties}<t>{text}</t></r>" for text in runs)
        yield pptx(f"<sp><p>{run(before)}{middle}{run(after)}</p></sp>")
    styles = f'<style family="text" name="A"><text-properties {style}/></style>'
    styles += '<style family="text" name="B" parent-style-name="A"/>'
    paragraph = f"<p>{before}" + "".join(f'<span style-name="B">{text}</span>' for text in runs) + f"{after}</p>"
    yield odf(paragraph, styles)
    yield odf(f"<page><frame>{paragraph}</frame></page>", styles, "presentation")
    escaped = ("".join(sign if sign.isascii() else f"\\'{ord(sign):x}" for sign in text) for text in runs)
    yield rtf(before + "".join(f"{{{control} {text}}}" for text in escaped) + after)


@pytest.mark.parametrize(
    ("setting", "before", "runs", "after", "expected", "warnings"),
    [
        ("symbol", "Take 40 ", ["m"], "g now", "Take 40 μg now", []),
        ("symbol", "It is 12", ["±"], "3", "It is 12±3", []),
        ("dingbat", "Paid ", ["þ", "¨", "ü"], " yes", "Paid ☑☐✓ yes", []),
        ("dingbat", "From 1", ["ÿ"], "2", "From 1\ufffd2", ["unread_content"]),
        ("struck", "Pay $", ["40"], "55", "Pay $55", ["struck_text"]),
        ("hidden", "Pay $", ["40"], "55", "Pay $55", ["hidden_content"]),
        ("capitals", "A ", ["dose of 5 µg"], ".", "A DOSE OF 5 µG.", []),
        ("raised", "About 10", ["-", "3"], " m", "About 10⁻³ m", []),
        ("lowered", "It is 101", ["2"], ".", "It is 101₂.", []),
    ],
)
def test_a_format_changes_the_text_as_it_is_displayed(setting, before, runs, after, expected, warnings):
    for data in make_files(setting, before, runs, after):
        assert read(data) == (expected, warnings)


def test_no_code_of_a_dingbat_font_becomes_a_letter_or_vanishes():
    for font in ("Wingdings", "Wingdings 2", "Wingdings 3", "Webdings", "ZapfDingbats"):
        signs = decode_symbols("".join(map(chr, range(0xF021, 0xF100))), font)
        assert len(signs) == 0xDF
        assert not any(sign.isalpha() or sign.isdecimal() or sign.isspace() for sign in signs)
    assert decode_symbols("JLlnØàèðûý", "Wingdings") == "☺☹●■➢→→⇨✗☒"
    assert decode_symbols("48Hn", "ITC Zapf Dingbats") == "✔✘★■"


def test_an_equation_keeps_its_structure_and_stays_apart_from_a_digit():
    math = "<m:oMath><m:f><m:num><m:r><m:t>3</m:t></m:r></m:num><m:den><m:r><m:t>4</m:t></m:r></m:den></m:f></m:oMath>"
    paragraph = f"<p>{run('Add 1')}{math}{run(' cups')}</p>"
    strict = 'xmlns="http://purl.oclc.org/ooxml/wordprocessingml/main" xmlns:m="http://purl.oclc.org/ooxml/officeDocument/math"'
    field = run("Add 1") + r'<fldSimple w:instr="EQ \f(3,4)"/>' + run(" cups")
    formula = {"O/content.xml": "<math><mfrac><mn>3</mn><mn>4</mn></mfrac></math>"}
    for data in (
        docx(paragraph),
        docx(paragraph, namespaces=strict),
        docx(f"<p>{field}</p>"),
        pptx(f"<sp>{paragraph}</sp>"),
        odf('<p>Add 1<frame anchor-type="as-char"><object href="./O"/><image/></frame> cups</p>', files=formula),
        rtf(
            r"Add 1{\mmath{\*\moMath{\mf{\mfPr{\mctrlPr\f0}}{\mnum{\mr\mscr0 3}}{\mden{\f0\mr 4}}}}{\mmathPict x}} cups"
        ),
        rtf(r"Add 1{\field{\*\fldinst EQ \\f(3;4)}{\fldrslt}} cups"),
    ):
        assert read(data) == ("Add 1 3/4 cups", [])


def test_an_embedded_object_gives_a_warning():
    for data in (
        docx(f'<p>{run("From 1")}<r><object><x:OLEObject ProgID="Equation.3"/></object></r>{run("2")}</p>'),
        pptx(f'<sp><p>{run("From 1 2")}</p></sp><graphicFrame><oleObj progId="Excel.Sheet.12"/></graphicFrame>'),
        odf('<p>From 1<frame anchor-type="as-char"><object-ole/></frame>2</p>'),
        rtf(r"From 1{\object{\*\objclass Equation.3}{\*\objdata 00}}2"),
    ):
        assert read(data) == ("From 1 2", ["unread_content"])


def make_picture_files(text, points):
    size = f'cx="{points * 12700}" cy="{points * 12700}"'
    yield docx(f"<p>{run(text)}<r><drawing><inline><extent {size}/><a:blip/></inline></drawing></r></p>")
    yield pptx(f"<sp><p>{run(text)}</p></sp><pic><blipFill/><spPr><xfrm><ext {size}/></xfrm></spPr></pic>")
    yield odf(f'<p>{text}<frame anchor-type="char" width="{points}pt" height="{points}pt"><image/></frame></p>')
    yield rtf(rf"{text}{{\*\shppict{{\pict\picwgoal{points * 20}\pichgoal{points * 20} 00}}}}")


def test_a_document_of_pictures_warns_or_fails_but_a_logo_is_harmless():
    assert all(read(data) == ("Scan", ["unread_content"]) for data in make_picture_files("Scan", 500))
    assert all(read(data) == ("Letter", []) for data in make_picture_files("Letter", 50))
    for data in make_picture_files("", 500):
        with pytest.raises(DocumentError, match="has pictures but no text"):
            read(data)


def test_a_drop_cap_is_part_of_its_word():
    initial = f'<p><pPr><framePr w:dropCap="drop"/></pPr>{run("O")}</p>'
    for data in (docx(f"{initial}<p>{run('nce')}</p>"), rtf(r"\dropcapli3 O\par\pard nce")):
        assert read(data) == ("Once", [])


def test_text_that_is_moved_up_is_an_exponent_only_after_a_digit():
    moved = run("5", '<position w:val="6"/>')
    for data in (docx(f"<p>{run('10')}{moved}{run(' or ')}{moved}</p>"), rtf(r"10{\up6 5} or {\up6 5}")):
        assert read(data) == ("10⁵ or 5", [])

"""Equations, and the displayed text of Markdown, EPUB, JATS and TEI."""

import pytest

from corpus.errors import DocumentError
from corpus.stages.read.markup.equations import linearise_mathml, linearise_office_math
from corpus.stages.read.xml import parse_xml
from tests.read.documents import make_zip
from tests.support import structure_of

HALF = "<mfrac><mn>1</mn><mn>2</mn></mfrac>"
MATH = f'<math xmlns="http://www.w3.org/1998/Math/MathML">{HALF}</math>'


def read_text(data, name="test"):
    document = structure_of(data.encode() if isinstance(data, str) else data, name)
    text = "|".join(block.text for block in document.blocks if block.zone != "furniture")
    return text, [warning.kind for warning in document.warnings]


def make_epub(*pages, files=()):
    items = "".join(f'<item id="{k}" href="{k}.xhtml"/><itemref idref="{k}"/>' for k in range(len(pages)))
    head = '<head><link rel="stylesheet" href="a.css"/></head>'
    return make_zip(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfile full-path="book.opf"/></container>',
            "book.opf": f"<package>{items}</package>",
            **{f"{k}.xhtml": f"<html>{head}<body>{page}</body></html>" for k, page in enumerate(pages)},
            **dict(files),
        }
    )


@pytest.mark.parametrize(
    ("mathml", "expected"),
    [
        (f"<mn>3</mn>{HALF}", "3 1/2"),
        ("<mn>2</mn><msup><mn>10</mn><mn>4</mn></msup><mn>5</mn>", "2 10^4 5"),
        ("<msup><mn> 10 </mn><mrow><mo>−</mo><mn>3</mn></mrow></msup>", "10^(−3)"),
        ("<msup><mrow><mi>a</mi><mo>+</mo><mi>b</mi></mrow><mn>2</mn></msup>", "(a+b)^2"),
        (f"<mfrac>{HALF}<mrow><mn>2</mn><mi>a</mi></mrow></mfrac>", "(1/2)/(2a)"),
        ("<mi>sin</mi><mi>x</mi><mo>=</mo><mi>cos</mi><mfenced><mi>y</mi></mfenced>", "sin x=cos(y)"),
        ("<mroot><mn>8</mn><mn>3</mn></mroot><mo>+</mo><mroot><mn>8</mn><mi>n</mi></mroot>", "∛8+8^(1/n)"),
        ("<mtable><mtr><mtd><mn>1</mn></mtd><mtd><mn>200</mn></mtd></mtr><mtr><mn>3</mn></mtr></mtable>", "1, 200; 3"),
        ("<mmultiscripts><mi>C</mi><mprescripts/><mn>6</mn><mn>14</mn></mmultiscripts>", "_6^14 C"),
        ("<semantics><mi>x</mi><annotation>x</annotation></semantics>", "x"),
    ],
)
def test_mathml_keeps_its_structure(mathml, expected):
    assert linearise_mathml(parse_xml(f"<math>{mathml}</math>")) == expected


@pytest.mark.parametrize(
    ("omml", "expected"),
    [
        ("[2]<f><num>[3]</num><den>[4]</den></f>", "2 3/4"),
        ("[2×]<sSup><e>[1][0]</e><sup>[5]</sup></sSup>", "2×10^5"),
        ('<nary><naryPr><chr m:val="∑"/></naryPr><sub>[i=1]</sub><sup>[n]</sup><e>[i]</e></nary>', "∑_(i=1)^n i"),
        ("<rad><deg/><e>[x+1]</e></rad>", "√(x+1)"),
        ("[2]<func><fName>[sin]</fName><e><d><e>[x]</e></d></e></func>", "2 sin(x)"),
        ("<eqArr><e>[x&amp;=1]</e><e>[y&amp;=2]</e></eqArr>", "x=1; y=2"),
    ],
)
def test_office_math_keeps_its_structure(omml, expected):
    namespace = "http://schemas.openxmlformats.org/officeDocument/2006/math"
    runs = omml.replace("[", "<r><t>").replace("]", "</t></r>")
    assert (
        linearise_office_math(parse_xml(f'<oMath xmlns="{namespace}" xmlns:m="{namespace}">{runs}</oMath>')) == expected
    )


def test_markdown_strikes_only_with_two_tildes():
    assert read_text("£~~40~~55 for 3~5 or 7~9 days", "a.md") == ("£55 for 3~5 or 7~9 days", ["struck_text"])


def test_a_tag_that_markdown_only_mentions_hides_nothing():
    assert read_text("Set the <title> first.\n\nThen save.", "a.md") == ("Set the <title> first.|Then save.", [])


def test_an_epub_uses_its_style_sheets():
    book = make_epub(f'<p>12<span class="line">40</span>{MATH}</p>', files={"a.css": ".line{display:block}"})
    assert read_text(book) == ("12|40|1/2", [])


def test_an_epub_of_pictures_says_so_but_a_cover_is_harmless():
    picture = '<img src="a.png"/>'
    assert read_text(make_epub(picture, "Text")) == ("Text", [])
    assert read_text(make_epub(picture, picture, "Text")) == ("Text", ["unread_content"])
    with pytest.raises(DocumentError, match="pages are pictures"):
        read_text(make_epub(picture))


def test_an_epub_with_drm_is_refused():
    files = {"META-INF/encryption.xml": '<encryption><CipherReference URI="%30.xhtml"/></encryption>'}
    with pytest.raises(DocumentError, match="DRM"):
        read_text(make_epub("Text", files=files))


@pytest.mark.parametrize(
    ("body", "expected", "warnings"),
    [
        ("<p>£<strike>40</strike>55 x<sub>1</sub>2</p>", "£55 x₁2", ["struck_text"]),
        (f"<p>3<alternatives><tex-math>h</tex-math>{MATH}<graphic/></alternatives></p>", "3 1/2", []),
        (
            r"<p><alternatives><graphic/><tex-math>\a\begin{document}$x$\end{document}</tex-math></alternatives></p>",
            "x",
            [],
        ),
        ("<p>See <inline-formula><inline-graphic/></inline-formula></p>", "See", ["unread_content"]),
        ("<fig><graphic><caption><p>10<sup>5</sup> cells</p></caption></graphic></fig>", "10⁵ cells", []),
        ("<new><a>12</a><b>40</b></new>", "12 40", []),
    ],
)
def test_jats_keeps_what_is_displayed(body, expected, warnings):
    assert read_text(f"<article><front/><body>{body}</body></article>") == (expected, warnings)


def test_the_front_matter_of_jats_keeps_its_text():
    titles = (
        "<title-group><article-title>10<sup>5</sup> cells</article-title><subtitle>A count</subtitle></title-group>"
    )
    abstract = "<trans-abstract><p>Resumo</p></trans-abstract>"
    front = f"<article-meta><volume>7</volume>{titles}{abstract}<new>Funded by us.</new></article-meta>"
    assert read_text(f"<article><front>{front}</front></article>") == ("10⁵ cells|A count|Resumo|Funded by us.", [])


@pytest.mark.parametrize(
    ("body", "expected", "warnings"),
    [
        ('£<del>40</del><hi rend="strikethrough">50</hi><add>55</add>', "£55", ["struck_text"]),
        (f'3<formula>{MATH}</formula> of x<hi rend="subscript">1</hi>2', "3 1/2 of x₁2", []),
        ("<app><rdg>one</rdg><rdg>two</rdg></app> <choice><sic>teh</sic><corr>the</corr></choice>", "one the", []),
        ('<w>a</w><w>b</w><pc>,</pc> re<pb break="no"/><fw>Page 2</fw>ad', "a b, read", []),
    ],
)
def test_tei_keeps_what_is_displayed(body, expected, warnings):
    assert read_text(f"<TEI><text><p>{body}</p></text></TEI>") == (expected, warnings)

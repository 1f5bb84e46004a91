"""The text of a web page is what a browser displays."""

import random
import re

import pytest

from tests.support import ENGLISH, structure_of

POWER = "<math><msup><mn>10</mn><mn>4</mn></msup></math>"


def read_page(body, css=""):
    return structure_of(f"<!doctype html><style>{css}</style>{body}".encode(), "page.html")


def body_text(document):
    return "|".join(block.text for block in document.blocks if block.zone != "furniture")


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("2<sup>n+1</sup> and 2<sup>n</sup>3", "2^(n+1) and 2^n 3"),
        ("10<sup>0.5</sup>, 10<sup>–3</sup> m<sup>2</sup>", "10^0.5, 10⁻³ m²"),
        ("the 21<sup>st</sup>, M<sup>me</sup> Roy, Acme<sup>®</sup>", "the 21st, Mme Roy, Acme®"),
        ("Total<sup>a</sup> 12.5<sup>b</sup>", "Total^a 12.5^b"),
        ("x<sub>1</sub>2 CO<sub>2</sub> a<sub>n+1</sub> 101<sub>2</sub>", "x₁2 CO2 a_(n+1) 101₂"),
        ("SO<sub>4</sub><sup>2−</sup>", "SO4²⁻"),
        ("1<sup>3</sup>&frasl;<sub>4</sub> cups, <sup>1</sup>/<sub>2</sub>", "1 3/4 cups, 1/2"),
        ('in 2023<span style="position:relative;top:-3pt">1</span>', "in 2023 ¹"),
        (f"2{POWER} litres", "2 10^4 litres"),
        (f'a <span class="katex"><span>{POWER}</span><span>104</span></span>.', "a 10^4."),
        (f'a <span style="display:none">{POWER}</span><img class="math" alt="10^{{4}}">', "a 10^4"),
        (f'a <span class="MathJax"><nobr>104</nobr>{POWER}</span><script type="math/tex">10^4</script>', "a 10^4"),
        ('a <span class="MathJax_Preview">x2</span><script type="math/tex">x^2</script>', "a x^2"),
        ('a <img alt="$x^2$"> b<img alt="A logo">c', "a $x^2$ b c"),
        ('40 <font face="Symbol">m&nbsp;<span style="font-family:Arial">g</span></font>', "40 μ g"),
        ('<span style="display:block">12</span><span style="display:block">40</span>', "12|40"),
        ('<span style="display:flex"><span>12</span><b>40</b></span>', "12 40"),
        ('<span style="margin-right:1em">12</span>40<span style="padding:0 4px">m</span>.', "12 40 m."),
        ('<p style="display:flex"><b>£</b><b>£</b><b>6</b><b>-</b><b>703</b>', "£ £ 6 - 703"),
        ('<span style="float:left">T</span>he <span>1</span><span>2</span>', "The 12"),
        (
            'Fee<input value="40"><input type="password" value="x"><select><option>A<option selected>B</select>',
            "Fee 40 B",
        ),
        ("<label><input type=checkbox checked>Yes <input type=checkbox>No</label>", "☒ Yes ☐ No"),
        (
            "<svg><title>Icon</title><text>12</text><text><tspan x=0>40</tspan><tspan x=0>50</tspan></text></svg>",
            "12|40 50",
        ),
        ('a<iframe srcdoc="<p>Inside</p>">Fallback</iframe>', "a|Inside"),
        ("<ol reversed><li>x<li>y</ol><ol type=a start=3><li>x<li value=5>y</ol>", "2. x|1. y|c. x|e. y"),
        ('<ol style="list-style:none"><li>x</ol><ul style="list-style-type:upper-roman"><li>y</ul>', "x|I. y"),
        ("<p>a</p></body></html>b<html><head><title>T</title></head><p>c", "a|b|c"),
        ("<main>a</main><p>b", "a|b"),
        ("<div>12</p>40</br>50</div>", "12|40 50"),
        ("<nav><div><a href=/>Home</a></nav><p>Text", "Text"),
        ("<h2>Head</h3><script src=a.js />Text", "Head|Text"),
        ('a<span class="pagenum">12</span> b', "a b"),
    ],
)
def test_displayed_pieces_are_kept_and_do_not_fuse(html, expected):
    document = read_page(html)
    assert (body_text(document), document.warnings) == (expected, [])


@pytest.mark.parametrize(
    ("css", "expected"),
    [
        (".b{display:none}", "12"),
        ("p > .b{display:block}", "12|40"),
        ("div > .b{display:none} table .b{display:none}", "1240"),
        ("div span + span{display:none}", "1240"),
        ("#x{display:inline} .b{display:none}", "1240"),
        (".b{display:none!important} #x{display:inline}", "12"),
        (".b{display:none} p:hover .b{display:inline}", "1240"),
        ("@media print{.b{display:none}} @media (max-width:600px){.b{display:none}}", "1240"),
        ("/* } */ @import 'a'; @media screen and (min-width:40em){div [id=x]{margin-left:1em}}", "12 40"),
        (".b::before{display:none} body{display:none}", "1240"),
        (".b{visibility:hidden}", "12"),
    ],
)
def test_style_sheets_apply_as_on_a_desktop_screen(css, expected):
    assert body_text(read_page('<div><p><span>12</span><span class="a b" id=x>40</span></div>', css)) == expected


@pytest.mark.parametrize(
    "html",
    [
        "£<del>80</del><ins>120</ins>",
        "£<s>80</s>120",
        "£<span class=old>80</span>120",
        "<strike><p>80</p></strike>£120",
    ],
)
def test_struck_text_is_left_out_with_a_warning(html):
    document = read_page(html, ".old{text-decoration:red line-through}")
    assert body_text(document) == "£120"
    assert [(warning.kind, "80" in warning.message) for warning in document.warnings] == [("struck_text", True)]


def test_a_struck_cell_or_item_keeps_its_place():
    html = "<table><tr><th>A<th>B<tr><td class=old>1<td>2</table><ol><li class=old>x<li>y</ol>"
    assert body_text(read_page(html, ".old{text-decoration:line-through}")) == "A\tB\n\t2|2. y"


@pytest.mark.parametrize(
    ("html", "named"),
    [
        ('<iframe src="terms.html"></iframe>', "terms.html"),
        ("<mjx-container><svg></svg></mjx-container>", "a formula"),
        ("<ruby>漢字<rt>かんじ</rt></ruby>", "かんじ"),
    ],
)
def test_what_is_displayed_but_not_read_gives_a_warning(html, named):
    [warning] = read_page(f"<p>Text {html}").warnings
    assert warning.kind == "unread_content" and named in warning.message


@pytest.mark.parametrize(
    "html",
    [
        '<section id="social-security"><h2>Social security</h2><p>Kept</p></section>',
        '<div id="cookies"><h2>Cookies</h2><p>Kept</p></div>',
        '<div id="navigation"><h2>Navigation</h2><p>Kept</p></div>',
        '<div class="share-capital">Kept</div>',
        '<ul class="menu"><li>Kept<li>Soup 4.50</ul>',
        '<div class="table-footer">Kept</div>',
        f"<aside><p>Kept. {ENGLISH} {ENGLISH}</aside>",
        "<header><h1>Headline</h1><p>Kept</header><main>More</main>",
        "<p>Kept</p><main>More</main>",
        "<article><footer>Kept</footer></article>",
        "<form><p>Kept</form>",
        '<div class="consent"><p>Kept</div>',
        f"<p>First</p><aside>Kept. {ENGLISH}</aside>",
        "<h3><button>Kept</button></h3>",
        "<details><summary>More</summary>Kept</details>",
        "<button aria-controls=a>More</button><div id=a hidden>Kept</div>",
    ],
)
def test_content_is_not_taken_for_boilerplate(html):
    assert "Kept" in body_text(read_page(f"{html}<p>{ENGLISH * 5}"))


@pytest.mark.parametrize(
    "html",
    [
        '<div class="cookie-banner">Noise about cookies</div>',
        '<div id="acme-consent-sdk"><p>Noise about cookies</p><button>Accept</button></div>',
        '<div class="share-buttons"><a href=/>Noise</a></div>',
        '<ul id="topNav"><li><a href=/>Noise</a></ul>',
        '<div class="site-footer">Noise</div>',
        "<header>Noise</header>",
        "<aside><a href=/>Noise</a></aside>",
        "<div><a href=/>Noise</a></div><main>More</main>",
        "<div><button>Noise</button></div>",
    ],
)
def test_boilerplate_is_furniture(html):
    blocks = read_page(f"{html}<p>{ENGLISH * 5}").blocks
    assert [block.zone for block in blocks if "Noise" in block.text] == ["furniture"]


def test_a_table_in_a_cell_leaves_the_outer_grid_whole():
    inner = "<table><tr><td>Oars<td>2<tr><td>1<td>500</table>"
    html = f"<table><tr><td>Boat<td>Gear<td>Crew<tr><td>Tern<td>{inner}<td>4</table>"
    assert body_text(read_page(html)) == "Boat\tGear\tCrew\nTern\tOars 2; 1, 500\t4"


def test_positioned_lines_form_paragraphs():
    lines = {0: "Review", 40: "The fleet earned a total of $4.2", 55: "million, and the board took respon-"}
    lines |= {70: "sibility for it.", 110: "Another paragraph starts here."}
    html = "".join(f'<div style="left:60px;top:{top}px">{text}</div>' for top, text in lines.items())
    assert body_text(read_page(html, "div{position:absolute;font-size:12px}")).split("|") == [
        "Review",
        "The fleet earned a total of $4.2 million, and the board took responsibility for it.",
        "Another paragraph starts here.",
    ]


def test_positioned_numbers_on_one_line_stay_apart():
    html = "".join(f'<div style="position:absolute;top:0;left:{left}px">{left}</div>' for left in (100, 250))
    assert body_text(read_page(html)) == "100|250"


def test_a_page_labelled_latin_1_is_read_as_windows_1252():
    page = '<meta charset="ISO-8859-1"><p>It costs €500 for 10–12 “days”.'
    assert body_text(structure_of(page.encode("cp1252"), "page.html")) == "It costs €500 for 10–12 “days”."


@pytest.mark.parametrize("seed", range(5))
def test_any_nesting_of_tags_keeps_each_word_once(seed):
    generator = random.Random(seed)
    tags = ["p", "div", "span", "b", "sup", "sub", "table", "tr", "td", "ul", "ol", "li", "h2", "nav", "main"]
    tags += ["aside", "header", "button", "pre", "a", "form", "html", "body"]
    styles = ["", "display:flex", "display:block", "position:absolute;top:3px", "margin:1em", "font:1.2.3px", "top:."]
    for _ in range(30):
        words = [f"w{number}w" for number in range(30)]
        choose = generator.choice
        html = "".join(f'<{choose(["", "", "/"])}{choose(tags)} style="{choose(styles)}"> {word} ' for word in words)
        text = " ".join(block.text for block in read_page(html).blocks)
        assert sorted(re.findall(r"w\d+w", text)) == sorted(words), html

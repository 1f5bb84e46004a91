"""Builds the same small report in each format."""

import io
import zipfile

from tests.support import Sheet

FIRST_PARAGRAPH = (
    "The harbour handled more ships this year than in any year before it, and the town grew with the trade."
)
LAST_PARAGRAPH = "The council will meet again in the spring to decide how the new quay is to be paid for, and by whom."
EXPECTED = [
    ("title", None, "Harbour traffic"),
    ("paragraph", None, FIRST_PARAGRAPH),
    ("list_item", 1, "Ferries to the islands"),
    ("list_item", 1, "Trawlers and small boats"),
    ("heading", 1, "Cargo by kind"),
    ("table", None, "Cargo\t2022\t2023\nTimber\t1,200\t1,450\nGrain\t800\t760"),
    ("paragraph", None, LAST_PARAGRAPH),
]
ROWS = [line.split("\t") for line in EXPECTED[5][2].split("\n")]
WORD_NAMESPACE = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def make_zip(files, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def make_relationships(**targets):
    links = "".join(f'<Relationship Id="{k}" Type="{RELATIONSHIPS}/{k}" Target="{v}"/>' for k, v in targets.items())
    return f"<Relationships>{links}</Relationships>"


def render_report(heading, paragraph, items, item, table, row, cell):
    """Return the report's markup, given a format's template for each of its parts."""
    grid = table.format("".join(row.format("".join(map(cell.format, values))) for values in ROWS))
    list_markup = items.format("".join(item.format(text) for _, _, text in EXPECTED[2:4]))
    first, second = heading.format(1, EXPECTED[0][2]), heading.format(2, EXPECTED[4][2])
    return first + paragraph.format(FIRST_PARAGRAPH) + list_markup + second + grid + paragraph.format(LAST_PARAGRAPH)


def html():
    parts = "<h{0}>{1}</h{0}>", "<p>{}</p>", "<ul>{}</ul>", "<li>{}</li>", "<table>{}</table>", "<tr>{}</tr>"
    return f"<html><body>{render_report(*parts, '<td>{}</td>')}</body></html>".encode()


def markdown():
    lines = [f"| {' | '.join(row)} |" for row in (ROWS[0], ["---"] * 3, *ROWS[1:])]
    items = "\n".join(f"- {text}" for _, _, text in EXPECTED[2:4])
    return "\n\n".join(
        ["# Harbour traffic", FIRST_PARAGRAPH, items, "## Cargo by kind", "\n".join(lines), LAST_PARAGRAPH]
    ).encode()


def make_docx(body, **parts):
    styles = "".join(f'<w:style w:styleId="H{k}"><w:name w:val="heading {k}"/></w:style>' for k in (1, 2))
    levels = ['<w:numFmt w:val="bullet"/>', '<w:numFmt w:val="lowerRoman"/><w:lvlText w:val="(%1)"/>']
    numbering = "".join(
        f'<w:abstractNum w:abstractNumId="{k}"><w:lvl w:ilvl="0">{level}</w:lvl></w:abstractNum>'
        f'<w:num w:numId="{k}"><w:abstractNumId w:val="{k}"/></w:num>'
        for k, level in enumerate(levels, 1)
    )
    parts |= {"styles": styles, "numbering": numbering}
    files = {
        f"word/{name}.xml": f'<w:{name} xmlns:w="{WORD_NAMESPACE}">{xml}</w:{name}>' for name, xml in parts.items()
    }
    files["word/_rels/document.xml.rels"] = make_relationships(**{name: f"{name}.xml" for name in parts})
    files["word/document.xml"] = f'<w:document xmlns:w="{WORD_NAMESPACE}"><w:body>{body}</w:body></w:document>'
    return make_zip({"[Content_Types].xml": "<Types/>"} | files)


def docx():
    run = "<w:r><w:t>{}</w:t></w:r></w:p>"
    heading = '<w:p><w:pPr><w:pStyle w:val="H{}"/></w:pPr>' + run
    item = '<w:p><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr>' + run
    return make_docx(
        render_report(
            heading, f"<w:p>{run}", "{}", item, "<w:tbl>{}</w:tbl>", "<w:tr>{}</w:tr>", f"<w:tc><w:p>{run}</w:tc>"
        )
    )


def make_odf(kind, body):
    names = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "text", "table")
    )
    content = f"<office:document-content {names}><office:body><office:{kind}>{body}</office:{kind}></office:body>"
    files = {"mimetype": f"application/vnd.oasis.opendocument.{kind}", "META-INF/manifest.xml": "<manifest/>"}
    return make_zip(files | {"content.xml": f"{content}</office:document-content>"})


def odt():
    heading, text = '<text:h text:outline-level="{}">{}</text:h>', "<text:p>{}</text:p>"
    lists = "<text:list>{}</text:list>", f"<text:list-item>{text}</text:list-item>"
    table = "<table:table>{}</table:table>", "<table:table-row>{}</table:table-row>"
    return make_odf(
        "text", render_report(heading, text, *lists, *table, f"<table:table-cell>{text}</table:table-cell>")
    )


def rtf():
    heading, item = r"\pard\outlinelevel{} {}\par", r"\pard{{\listtext\'95\tab}}{}\par"
    row = r"\trowd\cellx10\cellx20\cellx30\pard\intbl {}\row"
    body = render_report(heading, r"\pard {}\par", "{}", item, "{}", row, r" {}\cell")
    return (r"{\rtf1\ansi{\fonttbl{\f0 Arial;}}" + body + "}").encode()


def epub():
    book = (
        '<package><manifest><item id="a" href="a%20b.xhtml"/></manifest><spine><itemref idref="a"/></spine></package>'
    )
    container = '<container><rootfile full-path="book/book.opf"/></container>'
    files = {"mimetype": "application/epub+zip", "META-INF/container.xml": container, "book/book.opf": book}
    return make_zip(files | {"book/a b.xhtml": html().replace(b"<body>", b"<head><title/></head><body>")})


def jats():
    parts = "<sec><title>{1}</title>", "<p>{}</p>", "<list>{}</list>", "<list-item><p>{}</p></list-item>"
    body = render_report(*parts, "<table>{}</table>", "<tr>{}</tr>", "<td>{}</td>")
    return f"<article><front/><body>{body}</sec></sec></body></article>".encode()


def tei():
    parts = "<div><head>{1}</head>", "<p>{}</p>", "<list>{}</list>", "<item>{}</item>", "<table>{}</table>"
    body = render_report(*parts, "<row>{}</row>", "<cell>{}</cell>")
    return f'<TEI xmlns="http://www.tei-c.org/ns/1.0"><text>{body}</div></div></text></TEI>'.encode()


def pdf():
    sheet = Sheet().text(72, 200, "Harbour traffic", font="Helvetica-Bold", size=14).text(72, 225, FIRST_PARAGRAPH)
    sheet.text(90, 250, *(f"• {text}" for _, _, text in EXPECTED[2:4]), pitch=1.5)
    sheet.text(72, 305, "Cargo by kind", font="Helvetica-Bold", size=12)
    for x, column in zip((72, 250, 350), zip(*ROWS, strict=True), strict=True):
        sheet.text(x, 335, *column, pitch=1.5)
    return sheet.text(72, 410, LAST_PARAGRAPH).pdf()

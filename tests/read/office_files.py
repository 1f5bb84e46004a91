"""Builds small office files from fragments of their markup."""

from tests.read.documents import WORD_NAMESPACE, make_relationships, make_zip
from tests.support import structure_of

_OOXML = "http://schemas.openxmlformats.org"
OOXML_NAMESPACES = (
    f'xmlns="{WORD_NAMESPACE}" xmlns:w="{WORD_NAMESPACE}" xmlns:m="{_OOXML}/officeDocument/2006/math" '
    f'xmlns:a="{_OOXML}/drawingml/2006/main" xmlns:r="r" xmlns:x="x"'
)
ODF_NAMESPACES = 'xmlns="urn:oasis:names:tc:opendocument:xmlns:text:1.0" xmlns:x="x"'


def read(data):
    """Return the text of a file, with a bar between its blocks, and the kinds of its warnings."""
    document = structure_of(data, check__enabled=False)
    return "|".join(block.text for block in document.blocks), [warning.kind for warning in document.warnings]


def run(text, properties=""):
    return f"<r><rPr>{properties}</rPr><t>{text}</t></r>"


def docx(body, files=None, namespaces=OOXML_NAMESPACES, **parts):
    """Each of the `parts` and `files` has a relationship whose ID is its name, without the extension."""
    files = {f"{name}.xml": f"<root {namespaces}>{xml}</root>" for name, xml in parts.items()} | (files or {})
    links = make_relationships(**{name.partition(".")[0]: name for name in files})
    files |= {
        "document.xml": f"<document {namespaces}><body>{body}</body></document>",
        "_rels/document.xml.rels": links,
    }
    return make_zip({"[Content_Types].xml": "<Types/>"} | {f"word/{name}": data for name, data in files.items()})


def pptx(*slides, hidden=(), layout=""):
    files = {
        "presentation.xml": "".join(f'<sldId r:id="s{k}"/>' for k in range(len(slides))),
        "layout.xml": f"<spTree>{layout}</spTree>",
    }
    files = {name: f"<root {OOXML_NAMESPACES}>{xml}</root>" for name, xml in files.items()}
    files["_rels/presentation.xml.rels"] = make_relationships(**{f"s{k}": f"{k}.xml" for k in range(len(slides))})
    for k, shapes in enumerate(slides):
        files[f"{k}.xml"] = f'<sld {OOXML_NAMESPACES} show="{int(k not in hidden)}"><spTree>{shapes}</spTree></sld>'
        files[f"_rels/{k}.xml.rels"] = make_relationships(slideLayout="layout.xml")
    return make_zip({"[Content_Types].xml": "<Types/>"} | {f"ppt/{name}": data for name, data in files.items()})


def odf(body, styles="", kind="text", files=None):
    content = f"<root {ODF_NAMESPACES}>{styles}<body><{kind}>{body}</{kind}></body></root>"
    return make_zip({"mimetype": f"application/vnd.oasis.opendocument.{kind}", "content.xml": content} | (files or {}))


def rtf(body):
    fonts = r"{\f0\fcharset0 Arial;}{\f1\fcharset2{\*\panose 05}Symbol;}{\f2\fcharset2 Wingdings;}{\f3\fcharset128 M;}"
    return (r"{\rtf1\ansi\deff0{\fonttbl" + fonts + "}" + body + "}").encode()

"""For each format, a check that another library reads back all that the dataset's rows hold."""

import csv
import json
import re
from decimal import Decimal

import bibtexparser
import cmarkgfm
import conllu
import jsonschema
import lxml.html
import polars
import rdflib
import spacy
from lxml import etree
from python_calamine import CalamineWorkbook
from spacy.tokens import DocBin

from corpus.export.formats import FORMATS
from corpus.export.names import file_names
from tests.support import ROOT

SCHEMAS = ROOT / "docs" / "schemas"
LISTS = ("blocks", "entities", "values", "references", "citations", "fields")


def files(rows, folder, name, wanted=lambda row: row["status"] == "ok"):
    """Each row that should have a file, with it. There are no others."""
    names = file_names([row["source"] for row in rows], FORMATS[name].ending)
    pairs = [(row, folder / names[row["source"]]) for row in rows if wanted(row)]
    assert pairs
    assert {path for _, path in pairs} == {path for path in folder.rglob("*") if path.is_file()}
    return pairs


def shown(row):
    return [block for block in row["blocks"] if block["text"] and block["zone"] != "furniture"]


def pieces(row):
    """The text of each block and cell, in order."""
    holders = (own for block in shown(row) for own in block["cells"] or [block])
    return [own["text"].strip() for own in holders if own["text"]]


def check_whole(row, whole, validator):
    validator.validate(json.loads(whole))
    whole = json.loads(whole, parse_float=Decimal)
    assert (whole["source"], whole["status"], whole["header"]) == (row["source"], row["status"], row["header"])
    assert [len(whole[name]) for name in LISTS] == [len(row[name]) for name in LISTS]
    tokens = [token for sentence in whole["sentences"] for token in sentence["tokens"]]
    assert all([token[name] for token in tokens] == row["tokens"][name] for name in ("text", "lemma", "head", "entity"))
    for own, stored in zip(whole["values"], row["values"], strict=True):
        is_number = stored["kind"] not in ("date", "time", "duration")
        assert own["value"] == (Decimal(stored["value"]) if is_number else stored["value"])


def json_validator():
    return jsonschema.Draft202012Validator(json.loads((SCHEMAS / "document.schema.json").read_text()))


def read_json(rows, folder):
    for row, path in files(rows, folder, "json", bool):
        check_whole(row, path.read_bytes(), json_validator())


def read_jsonl(rows, folder):
    lines = sorted((folder / "documents.jsonl").read_bytes().splitlines(), key=lambda line: json.loads(line)["source"])
    for row, line in zip(rows, lines, strict=True):
        check_whole(row, line, json_validator())


def read_jsonld(rows, folder):
    schema = rdflib.Namespace("https://schema.org/")
    for row, path in files(rows, folder, "jsonld"):
        graph = rdflib.Graph().parse(data=path.read_text(), format="json-ld")
        (document,) = graph.subjects(schema.encoding)
        assert str(graph.value(document, schema.text)) == "".join(block["text"] + "\n" for block in shown(row))
        assert len(list(graph.objects(document, schema.citation))) == len(row["references"])
        assert len(list(graph.objects(document, schema.about))) == len(row["fields"])


def read_xml(rows, folder):
    validator = etree.XMLSchema(etree.parse(SCHEMAS / "document.xsd"))
    for row, path in files(rows, folder, "xml", bool):
        validator.assertValid(root := etree.fromstring(path.read_bytes()))
        assert [own.text or "" for own in root.findall("blocks/block/text")] == [own["text"] for own in row["blocks"]]
        assert [len(root.findall(f"{name}/*")) for name in LISTS] == [len(row[name]) for name in LISTS]
        assert root.xpath("fields/field/@value") == [field["value"] for field in row["fields"]]


def texts_in(html):
    body = lxml.html.document_fromstring(html).body
    assert not body.xpath(".//script | .//a | .//img | .//em | .//strong | .//del | .//blockquote | .//hr")
    return [text.strip() for text in body.itertext() if text.strip()]


def read_html(rows, folder):
    for row, path in files(rows, folder, "html"):
        assert texts_in(path.read_text()) == pieces(row)


def read_markdown(rows, folder):
    for row, path in files(rows, folder, "markdown"):
        html = cmarkgfm.markdown_to_html_with_extensions(path.read_text(), extensions=["table", "strikethrough"])
        assert texts_in(f"<body>{html}") == pieces(row)


def read_text(rows, folder):
    for row, path in files(rows, folder, "text"):
        assert path.read_text().split("\n")[:-1] == [line for block in shown(row) for line in block["text"].split("\n")]


def has_tokens(row):
    return row["token_count"]


def read_conllu(rows, folder):
    for row, path in files(rows, folder, "conllu", has_tokens):
        sentences, first, heads = conllu.parse(path.read_text()), 0, []
        assert [token["form"] for sentence in sentences for token in sentence] == row["tokens"]["text"]
        for sentence in sentences:
            spaced = (token["form"] + " " * ("SpaceAfter" not in (token["misc"] or {})) for token in sentence)
            assert "".join(spaced).strip() == sentence.metadata["text"]
            heads += [None if own["head"] is None else first + (own["head"] or own["id"]) - 1 for own in sentence]
            first += len(sentence)
        assert heads == row["tokens"]["head"]


def read_vrt(rows, folder):
    texts = etree.fromstring(f"<corpus>{(folder / 'corpus.vrt').read_text()}</corpus>").findall("text")
    texts.sort(key=lambda text: text.get("source"))
    for row, text in zip(filter(has_tokens, rows), texts, strict=True):
        lines = [line.split("\t") for own in text.findall("p/s") for line in own.text.strip("\n").split("\n")]
        assert {len(line) for line in lines} == {10}
        assert [line[0] for line in lines] == row["tokens"]["text"]
        assert len(text.findall("p/s")) == len(row["sentences"])


def read_txp(rows, folder):
    for row, path in files(rows, folder, "txp"):
        header, _, body = path.read_text().partition("# FIELDS: ")
        assert header.startswith("# FILE: ") and "# TAGSET: " in header
        tokens = list(csv.DictReader(body.split("\n"), delimiter="\t", quoting=csv.QUOTE_NONE))
        text = "".join(block["text"] + "\n" for block in shown(row))
        assert [text[int(own["tokenstart"]) :][: len(own["token"])] for own in tokens] == row["tokens"]["text"]
        assert sum(own["sentence"] == "<eos>" for own in tokens) == len(row["sentences"])


def read_pretxp(rows, folder):
    for row, path in files(rows, folder, "pretxp"):
        blocks = etree.fromstring(f"<all>{re.sub('^(# .*' + chr(10) + ')+', '', path.read_text())}</all>")
        assert [(own.tag, own.text) for own in blocks] == [(block["kind"], block["text"]) for block in shown(row)]


def read_spacy(rows, folder):
    vocab = spacy.blank("xx").vocab
    for row, path in files(rows, folder, "spacy"):
        (doc,), tokens = DocBin().from_disk(path).get_docs(vocab), row["tokens"]
        assert [token.text for token in doc] == tokens["text"]
        assert [token.lemma_ for token in doc] == [own or "" for own in tokens["lemma"]]
        assert [(token.pos_, str(token.morph)) for token in doc] == [
            (pos or "", morph or "") for pos, morph in zip(tokens["pos"], tokens["morph"], strict=True)
        ]
        assert all(head in (None, token.head.i) for token, head in zip(doc, tokens["head"], strict=True))
        assert [(own.text, own.label_) for own in doc.ents] == [(own["text"], own["label"]) for own in row["entities"]]
        sentences = [row["blocks"][own["block"]]["text"][own["start"] : own["end"]] for own in row["sentences"]]
        assert [own.text for own in (doc.sents if len(doc) else ())] == sentences


def read_bibtex(rows, folder):
    pairs = files(rows, folder, "bibtex", lambda row: row["references"])
    library = bibtexparser.parse_string("".join(path.read_text() for _, path in pairs))
    assert not library.failed_blocks
    years = [dict(entry.items()).get("year") for entry in library.entries]
    assert years == [own["year"] for row, _ in pairs for own in row["references"]]


def check_tables(rows, texts_of, count_of):
    """`texts_of` gives the column `text` of a table."""
    spans = {name: [own["text"] for row in rows for own in row[name]] for name in LISTS}
    spans["tokens"] = [text for row in rows for text in row["tokens"]["text"]]
    spans["cells"] = [cell["text"] for row in rows for block in row["blocks"] for cell in block["cells"]]
    spans["sentences"] = [
        row["blocks"][own["block"]]["text"][own["start"] : own["end"]] for row in rows for own in row["sentences"]
    ]
    for name, texts in spans.items():
        assert sorted(texts_of(name)) == sorted(texts), name
    assert count_of("documents") == len(rows)
    assert count_of("forms") == sum(bool(row["fields"]) for row in rows)


def read_parquet(rows, folder):
    def table(name):
        return polars.read_parquet(folder / f"{name}.parquet")

    check_tables(rows, lambda name: table(name)["text"], lambda name: len(table(name)))


def read_csv(rows, folder):
    csv.field_size_limit(10**9)

    def table(name):
        with open(folder / f"{name}.csv", newline="") as file:
            found = list(csv.DictReader(file))
        assert not [text for own in found for text in own.values() if re.match(r"[=@].|[-+](?![\d.]*$)", text)]
        return found

    def texts(name):
        return [re.sub(r"^'(?=\s*[-=+@])", "", own["text"]) for own in table(name)]

    check_tables(rows, texts, lambda name: len(table(name)))


def read_xlsx(rows, folder):
    def table(name):
        return CalamineWorkbook.from_path(folder / f"{name}.xlsx").get_sheet_by_index(0).to_python()

    def texts(name):
        header, *lines = table(name)
        width = len(list(filter(None, header)))
        return [line[header.index("text")] + "".join(line[width:]) for line in lines]

    check_tables(rows, texts, lambda name: len(table(name)) - 1)

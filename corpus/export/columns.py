"""The formats of corpus linguistics: a token a line, or a paragraph a line."""

from collections.abc import Iterator, Mapping
from html import escape
from itertools import accumulate, groupby
from typing import Any

from corpus.export.names import short_hash
from corpus.export.xml import xml_text
from corpus.store.record import Record, Sentence, is_in_text
from corpus.textpro import END, NULL, header_lines

TXP_FIELDS = ("token", "tokenstart", "sentence", "pos", "lemma", "chunk", "entity")


def as_text(record: Record) -> str:
    return record.text


def as_conllu(record: Record) -> str:
    lines = [f"# newdoc id = {_one_line(record.source)}"] if record.sentences else []
    name, tokens = short_hash(record.source), record.tokens
    for sentences in _paragraphs(record):
        lines.append("# newpar")
        for sentence in sentences:
            lines.append(f"# sent_id = {name}-{sentence.sentence + 1}")
            lines += [f"# page = {sentence.page}"] if sentence.page else []
            lines.append(f"# text = {sentence.text}")
            before = sentence.tokens.start - 1
            for at in sentence.tokens:
                block, _, _, end, text, lemma, pos, tag, morph, head, dep, chunk, entity = tokens[at]
                after = tokens[at + 1] if at + 1 < len(tokens) else None
                misc = f"|Chunk={chunk}" if chunk and chunk != "O" else ""
                misc += f"|NER={entity}" if entity and entity != "O" else ""
                misc += "|SpaceAfter=No" if after and after.start == end and after.block == block else ""
                tree = "_\t_" if head is None else "0\troot" if head == at else f"{head - before}\t{dep}"
                lines.append(
                    f"{at - before}\t{text}\t{lemma or '_'}\t{pos or '_'}\t{tag or '_'}\t{morph or '_'}\t{tree}\t_\t"
                    f"{misc[1:] or '_'}"
                )
            lines.append("")
    return _joined(lines)


def as_vrt(record: Record) -> str:
    if not record.sentences:
        return ""
    header, tokens = record.header, record.tokens
    about = {"id": f"t{short_hash(record.source)}", "source": record.source, "language": record.language}
    about |= {"title": record.title, "author": header and "; ".join(header.authors), "date": header and header.date}
    lines, kinds = [_tag("text", about)], record.row["blocks"].flatten().field("kind").to_pylist()
    for sentences in _paragraphs(record):
        lines.append(f'<p n="{sentences[0].paragraph}" kind="{kinds[sentences[0].block]}">')
        for sentence in sentences:
            before = sentence.tokens.start - 1
            own = (
                f"{text}\t{lemma or '_'}\t{pos or '_'}\t{tag or '_'}\t{morph or '_'}\t{at - before}\t"
                f"{'_' if head is None else 0 if head == at else head - before}\t{dep or '_'}\t{chunk or '_'}\t"
                f"{entity or '_'}"
                for at, (_, _, _, _, text, lemma, pos, tag, morph, head, dep, chunk, entity)
                in enumerate(tokens[before + 1 : sentence.tokens.stop], before + 1)
            )  # fmt: skip
            start = f'<s n="{sentence.sentence}" page="{sentence.page or ""}">'
            lines += [start, escape("\n".join(own), quote=False), "</s>"]
        lines.append("</p>")
    return _joined([*lines, "</text>"])


def as_txp(record: Record) -> str:
    """`tokenstart` counts characters of the `text` export."""
    lines = header_lines(_header(record) | {"TAGSET": "UPOS (Universal Dependencies)"}, TXP_FIELDS)
    starts = [0, *accumulate(len(block.text) + 1 if is_in_text(block) else 0 for block in record.blocks)]
    lasts = {sentence.tokens[-1] for sentence in record.sentences}
    lines += [
        f"{text}\t{starts[block] + start}\t{END if at in lasts else '-'}\t{pos or NULL}\t{lemma or NULL}\t"
        f"{chunk or NULL}\t{entity or NULL}"
        for at, (block, _, start, _, text, lemma, pos, _, _, _, _, chunk, entity) in enumerate(record.tokens)
    ]
    return _joined(lines)


def as_pretxp(record: Record) -> str:
    """After the header, each block is one XML element, named for its kind, that starts on a new line."""
    lines = header_lines(_header(record))
    for block in filter(is_in_text, record.blocks):
        about = {"zone": block.zone, "page": block.page, "level": block.level, "role": block.role}
        start = _tag(block.kind, {name: value for name, value in about.items() if value})
        lines.append(f"{start}{escape(block.text, quote=False)}</{block.kind}>")
    return _joined(lines)


def _header(record: Record) -> dict[str, str]:
    header = record.header
    about = {"FILE": record.source, "LANGUAGE": record.language, "TITLE": record.title}
    about |= {"AUTHOR": "; ".join(header.authors), "DATE": header.date} if header else {}
    return {key: _one_line(value) for key, value in about.items() if value}


def _paragraphs(record: Record) -> Iterator[list[Sentence]]:
    return (list(own) for _, own in groupby(record.sentences, lambda sentence: sentence.block))


def _tag(name: str, attributes: Mapping[str, Any]) -> str:
    pairs = (f' {key}="{escape(_one_line(xml_text(value or "")))}"' for key, value in attributes.items())
    return f"<{name}{''.join(pairs)}>"


def _one_line(text: str) -> str:
    return " ".join(text.replace("\t", " ").splitlines())


def _joined(lines: list[str]) -> str:
    return "\n".join([*lines, ""])

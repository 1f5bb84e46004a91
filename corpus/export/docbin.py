"""A document as one spaCy Doc: its annotated blocks in a row, with a space after each.

The DocBin is filled column by column, since making a Doc and adding that costs three times as much.
"""

import functools
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import spacy
import srsly
from spacy.attrs import IDS
from spacy.strings import get_string_id
from spacy.tokens import DocBin

from corpus.store.record import Record

_LABELS = {"ORTH": "text", "LEMMA": "lemma", "POS": "pos", "TAG": "tag", "DEP": "dep"}
_IOB = ("", "I", "O", "B")  # by spaCy's codes


def as_docbin(record: Record) -> bytes:
    return bytes(_docbin(record).to_bytes())


def as_doc(record: Record, vocab: Any = None) -> Any:
    return next(_docbin(record).get_docs(_vocab(record.language) if vocab is None else vocab))


def _docbin(record: Record) -> Any:
    column = record.token_column
    block, sentence, start, end = (column(name).to_numpy() for name in ("block", "sentence", "start", "end"))
    labels = {attribute: column(name) for attribute, name in _LABELS.items()}
    labels["MORPH"] = pc.if_else(pc.equal(column("morph"), ""), "_", column("morph"))
    labels["ENT_TYPE"] = pc.utf8_slice_codeunits(column("entity"), 2)
    encoded = {attribute: own.fill_null("").dictionary_encode() for attribute, own in labels.items()}
    strings = {attribute: own.dictionary.to_pylist() for attribute, own in encoded.items()}
    arrays = {
        attribute: np.array(list(map(get_string_id, strings[attribute])), np.uint64)[own.indices.to_numpy()]
        for attribute, own in encoded.items()
    }
    arrays["ENT_IOB"] = pc.index_in(pc.utf8_slice_codeunits(column("entity").fill_null(""), 0, 1), pa.array(_IOB))
    arrays["SENT_START"] = np.where(np.diff(sentence, prepend=-1), 1, -1)
    if column("head").null_count < len(block):  # spaCy takes sentences from the heads, where there are any
        firsts = sentence.searchsorted(sentence)  # so a sentence that was not parsed hangs from its first token
        arrays["HEAD"] = pc.coalesce(column("head"), pa.array(firsts, pa.int32())).to_numpy() - np.arange(len(block))
        arrays["DEP"] = np.where(arrays["DEP"], arrays["DEP"], np.uint64(get_string_id("dep")))
        del arrays["SENT_START"]
    made = DocBin(list(arrays), store_user_data=True)
    by_number = {IDS[attribute]: np.asarray(own).astype(np.uint64) for attribute, own in arrays.items()}
    made.tokens.append(np.stack([by_number[number] for number in made.attrs], axis=1))
    spaces = np.zeros((len(block), 1), bool)
    spaces[:-1, 0] = (block[1:] != block[:-1]) | (start[1:] != end[:-1])
    made.spaces.append(spaces)
    made.strings.update(*strings.values())
    made.flags.append({"has_unknown_spaces": False})
    made.cats.append({})
    made.span_groups.append(b"")
    paragraphs = np.flatnonzero(np.diff(block, prepend=-1)).tolist()
    about = {"source": record.source, "language": record.language, "paragraph_starts": paragraphs}
    made.user_data.append(srsly.msgpack_dumps(about))
    return made


@functools.cache
def _vocab(language: str | None) -> Any:
    """With the language's stop words and its rules for noun chunks."""
    try:
        return spacy.blank(language or "xx").vocab
    except ImportError:
        return spacy.blank("xx").vocab

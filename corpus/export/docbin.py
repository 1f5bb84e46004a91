"""Exports a document as one spaCy Doc, which holds its annotated blocks in order, with a space after each block.

The DocBin is filled column by column, because building a Doc and adding it takes three times as long.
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

_COLUMN_BY_ATTRIBUTE = {"ORTH": "text", "LEMMA": "lemma", "POS": "pos", "TAG": "tag", "DEP": "dep"}
_IOB_TAGS = ("", "I", "O", "B")  # The index of each tag is spaCy's code for it.


def to_docbin(record: Record) -> bytes:
    return bytes(_build_docbin(record).to_bytes())


def to_doc(record: Record, vocab: Any = None) -> Any:
    return next(_build_docbin(record).get_docs(_load_vocab(record.language) if vocab is None else vocab))


def _build_docbin(record: Record) -> Any:
    column = record.token_column
    block, sentence, start, end = (column(name).to_numpy() for name in ("block", "sentence", "start", "end"))
    labels = {attribute: column(name) for attribute, name in _COLUMN_BY_ATTRIBUTE.items()}
    labels["MORPH"] = pc.if_else(pc.equal(column("morph"), ""), "_", column("morph"))
    labels["ENT_TYPE"] = pc.utf8_slice_codeunits(column("entity"), 2)
    encoded = {attribute: values.fill_null("").dictionary_encode() for attribute, values in labels.items()}
    strings = {attribute: values.dictionary.to_pylist() for attribute, values in encoded.items()}
    arrays = {
        attribute: np.array(list(map(get_string_id, strings[attribute])), np.uint64)[values.indices.to_numpy()]
        for attribute, values in encoded.items()
    }
    arrays["ENT_IOB"] = pc.index_in(pc.utf8_slice_codeunits(column("entity").fill_null(""), 0, 1), pa.array(_IOB_TAGS))
    arrays["SENT_START"] = np.where(np.diff(sentence, prepend=-1), 1, -1)
    if column("head").null_count < len(block):
        # If there are heads, spaCy derives the sentences from them. So the tokens of a sentence that was not parsed
        # are attached to its first token.
        first_tokens = sentence.searchsorted(sentence)
        heads = pc.coalesce(column("head"), pa.array(first_tokens, pa.int32())).to_numpy()
        arrays["HEAD"] = heads - np.arange(len(block))
        arrays["DEP"] = np.where(arrays["DEP"], arrays["DEP"], np.uint64(get_string_id("dep")))
        del arrays["SENT_START"]
    docbin = DocBin(list(arrays), store_user_data=True)
    by_attribute_id = {IDS[attribute]: np.asarray(values).astype(np.uint64) for attribute, values in arrays.items()}
    docbin.tokens.append(np.stack([by_attribute_id[attribute_id] for attribute_id in docbin.attrs], axis=1))
    spaces = np.zeros((len(block), 1), bool)
    spaces[:-1, 0] = (block[1:] != block[:-1]) | (start[1:] != end[:-1])
    docbin.spaces.append(spaces)
    docbin.strings.update(*strings.values())
    docbin.flags.append({"has_unknown_spaces": False})
    docbin.cats.append({})
    docbin.span_groups.append(b"")
    paragraph_starts = np.flatnonzero(np.diff(block, prepend=-1)).tolist()
    user_data = {"source": record.source, "language": record.language, "paragraph_starts": paragraph_starts}
    docbin.user_data.append(srsly.msgpack_dumps(user_data))
    return docbin


@functools.cache
def _load_vocab(language: str | None) -> Any:
    """Return a vocabulary that has the language's stop words and its rules for noun chunks."""
    try:
        return spacy.blank(language or "xx").vocab
    except ImportError:
        return spacy.blank("xx").vocab

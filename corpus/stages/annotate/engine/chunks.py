"""Finds noun chunks as spaCy defines them: on arrays for the languages in `RULES`, and through spaCy for the rest.

Subtrees are exact here. spaCy may cut a subtree short where several arcs cross, so in that case a chunk can be longer
than spaCy's.
"""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from corpus.stages.annotate.columns import BEGIN, INSIDE, OUTSIDE, read_chunk_marks
from corpus.stages.annotate.engine.batch import DEP, POS, StringTable, TokenBatch
from corpus.stages.annotate.engine.lexicon import TokenLexicon
from corpus.stages.annotate.engine.matrix import Ints
from corpus.stages.annotate.engine.parser import find_subtree_edges
from corpus.util.jit import kernel

# These bit flags say which role a label plays in chunking.
NOUN = 1  # a part of speech that can head a chunk
HEAD_DEP = 2  # a dependency that makes a noun the head of a chunk
CONJUNCT = 4  # a dependency that coordinates a noun with such a head, so that it heads a chunk too
# If the head's first right child has a dependency with one of the next three flags, the chunk is extended.
EXTEND_TO_CHILD_TREE = 8  # to the end of the child's subtree
EXTEND_TO_HEAD_TREE = 16  # to the end of the head's subtree
EXTEND_TO_CHILD = 32  # to the child, if its part of speech has this flag too
TRIM_START = 64  # a part of speech that is dropped from the start of a chunk
TRIM_CONJUNCT_START = 128  # a part of speech that is dropped from the start of a conjunct's chunk

_SHARED = {NOUN: "NOUN PROPN PRON", CONJUNCT: "conj"}
_ROMANCE = _SHARED | {EXTEND_TO_CHILD_TREE: "amod", TRIM_START: "ADP", TRIM_CONJUNCT_START: "CCONJ"}
RULES = {
    "en": _SHARED | {HEAD_DEP: "ROOT appos attr dative dobj nsubj nsubjpass oprd pcomp pobj"},
    "es": _ROMANCE
    | {HEAD_DEP: "ROOT appos nmod nsubj nsubj:pass obj obl pcomp", EXTEND_TO_HEAD_TREE: "compound fixed flat"},
    "it": _ROMANCE
    | {
        HEAD_DEP: "ROOT appos nmod nsubj nsubj:pass obj obl obl:agent pcomp",
        EXTEND_TO_HEAD_TREE: "compound fixed flat flat:name",
        EXTEND_TO_CHILD: "det det:poss DET",
    },
}


class FlaggedTree(NamedTuple):
    heads: Ints
    pos: Ints  # the flags of each token's part of speech
    dep: Ints  # the flags of each token's dependency


def build_chunker(nlp: Any, lexicon: TokenLexicon, strings: StringTable) -> Callable[[TokenBatch], Ints] | None:
    """Return a function that gives each token's chunk mark, or None if the language has no noun chunks."""
    if nlp.vocab.get_noun_chunks is None:
        return None
    if nlp.lang not in RULES:
        return partial(_chunk_with_spacy, nlp.vocab.get_noun_chunks, lexicon, strings)
    rules = RULES[nlp.lang].items()
    flags = [sum(flag for flag, labels in rules if text in labels.split()) for text in strings.texts]
    return partial(_chunk_with_rules, np.array(flags, np.int32))


def _chunk_with_rules(flags: Ints, batch: TokenBatch) -> Ints:
    return mark_noun_chunks(FlaggedTree(batch.heads, flags[batch.labels[POS]], flags[batch.labels[DEP]]))


def _chunk_with_spacy(find_chunks: Any, lexicon: TokenLexicon, strings: StringTable, batch: TokenBatch) -> Ints:
    from spacy.tokens import Doc
    from spacy.vocab import Vocab

    vocab, marks = Vocab(get_noun_chunks=find_chunks), []
    for first, end in pairwise(batch.bounds):
        doc = Doc(
            vocab,
            words=[lexicon.texts[word] for word in batch.word_ids[first:end].tolist()],
            pos=[strings.texts[label] for label in batch.labels[POS, first:end].tolist()],
            deps=[strings.texts[label] for label in batch.labels[DEP, first:end].tolist()],
            heads=(batch.heads[first:end] - first).tolist(),
        )
        marks.append(read_chunk_marks(doc))
    return np.concatenate(marks)


@kernel
def mark_noun_chunks(tree: FlaggedTree) -> Ints:
    """Return OUTSIDE, BEGIN or INSIDE for each token."""
    heads, pos, dep = tree
    left, right = find_subtree_edges(heads)
    first_right_child = np.full(len(heads), -1, np.int32)
    for token in range(len(heads) - 1, -1, -1):
        if heads[token] < token:
            first_right_child[heads[token]] = token
    marks = np.full(len(heads), OUTSIDE, np.int32)
    last_in_chunk = -1
    for token in range(len(heads)):
        if not pos[token] & NOUN or left[token] <= last_in_chunk:
            continue
        first_conjunct = heads[token] if dep[token] & CONJUNCT else token
        while dep[first_conjunct] & CONJUNCT and heads[first_conjunct] < first_conjunct:
            first_conjunct = heads[first_conjunct]
        if not dep[first_conjunct] & HEAD_DEP:
            continue
        last_in_chunk, child = token, first_right_child[token]
        if first_conjunct == token and child >= 0:
            if dep[child] & EXTEND_TO_CHILD_TREE:
                last_in_chunk = right[child]
            elif dep[child] & pos[child] & EXTEND_TO_CHILD:
                last_in_chunk = child
            elif dep[child] & EXTEND_TO_HEAD_TREE:
                last_in_chunk = right[token]
        trimmed = pos[left[token]] & (TRIM_START if first_conjunct == token else TRIM_CONJUNCT_START)
        start = left[token] + (trimmed != 0)
        marks[start : last_in_chunk + 1] = INSIDE
        marks[start] = BEGIN
    return marks

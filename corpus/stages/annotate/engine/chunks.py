"""Noun chunks, as spaCy defines them: on arrays for the languages in `RULES`, by spaCy for the rest.

Subtrees are exact here. spaCy may cut one short where several arcs cross, so such a chunk can be longer than its own.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from spacy.tokens import Doc

from corpus.stages.annotate.columns import BEGIN, INSIDE, OUTSIDE, chunk_marks
from corpus.stages.annotate.engine.batch import DEP, POS, Batch, Strings
from corpus.stages.annotate.engine.lexicon import Lexicon
from corpus.stages.annotate.engine.matrix import Ints
from corpus.stages.annotate.engine.parser import subtree_edges
from corpus.util.jit import kernel

# What a label does, as bits.
NOUN = 1  # a part of speech that can head a chunk
HEADS = 2  # a dependency under which it does
CONJUNCT = 4  # it also does when coordinated with such a word
TAKES_CHILD_TREE = 8  # the first right child has this dependency: the chunk runs to the end of the child's tree
TAKES_OWN_TREE = 16  # ... to the end of the head's tree
TAKES_CHILD = 32  # ... to the child, if its part of speech has this bit too
TRIMS_HEAD = 64  # a part of speech left off the start of a chunk
TRIMS_CONJUNCT = 128  # ... of a conjunct's chunk

_SHARED = {NOUN: "NOUN PROPN PRON", CONJUNCT: "conj"}
_ROMANCE = _SHARED | {TAKES_CHILD_TREE: "amod", TRIMS_HEAD: "ADP", TRIMS_CONJUNCT: "CCONJ"}
RULES = {
    "en": _SHARED | {HEADS: "ROOT appos attr dative dobj nsubj nsubjpass oprd pcomp pobj"},
    "es": _ROMANCE | {HEADS: "ROOT appos nmod nsubj nsubj:pass obj obl pcomp", TAKES_OWN_TREE: "compound fixed flat"},
    "it": _ROMANCE
    | {
        HEADS: "ROOT appos nmod nsubj nsubj:pass obj obl obl:agent pcomp",
        TAKES_OWN_TREE: "compound fixed flat flat:name",
        TAKES_CHILD: "det det:poss DET",
    },
}


class Tree(NamedTuple):
    heads: Ints
    pos: Ints  # the bits of each token's part of speech
    dep: Ints  # ... and of its dependency


def chunker(nlp: Any, lexicon: Lexicon, strings: Strings) -> Callable[[Batch], Ints] | None:
    """Gives each token's chunk mark. None for a language without noun chunks."""
    if nlp.vocab.get_noun_chunks is None:
        return None
    if nlp.lang not in RULES:
        return lambda batch: _through_spacy(nlp.vocab, batch, lexicon, strings)
    rules = RULES[nlp.lang].items()
    roles = np.array([sum(bit for bit, labels in rules if text in labels.split()) for text in strings.texts], np.int32)
    return lambda batch: noun_chunks(Tree(batch.heads, roles[batch.labels[POS]], roles[batch.labels[DEP]]))


def _through_spacy(vocab: Any, batch: Batch, lexicon: Lexicon, strings: Strings) -> Ints:
    marks = []
    for first, end in pairwise(batch.bounds):
        doc = Doc(
            vocab,
            words=[lexicon.texts[word] for word in batch.words[first:end].tolist()],
            pos=[strings.texts[label] for label in batch.labels[POS, first:end].tolist()],
            deps=[strings.texts[label] for label in batch.labels[DEP, first:end].tolist()],
            heads=(batch.heads[first:end] - first).tolist(),
        )
        marks.append(chunk_marks(doc))
    return np.concatenate(marks)


@kernel
def noun_chunks(tree: Tree) -> Ints:
    heads, pos, dep = tree
    left, right = subtree_edges(heads)
    first_right_child = np.full(len(heads), -1, np.int32)
    for token in range(len(heads) - 1, -1, -1):
        if heads[token] < token:
            first_right_child[heads[token]] = token
    marks = np.full(len(heads), OUTSIDE, np.int32)
    covered = -1
    for token in range(len(heads)):
        if not pos[token] & NOUN or left[token] <= covered:
            continue
        first_conjunct = heads[token] if dep[token] & CONJUNCT else token
        while dep[first_conjunct] & CONJUNCT and heads[first_conjunct] < first_conjunct:
            first_conjunct = heads[first_conjunct]
        if not dep[first_conjunct] & HEADS:
            continue
        covered, child = token, first_right_child[token]
        if first_conjunct == token and child >= 0:
            if dep[child] & TAKES_CHILD_TREE:
                covered = right[child]
            elif dep[child] & pos[child] & TAKES_CHILD:
                covered = child
            elif dep[child] & TAKES_OWN_TREE:
                covered = right[token]
        trimmed = pos[left[token]] & (TRIMS_HEAD if first_conjunct == token else TRIMS_CONJUNCT)
        start = left[token] + (trimmed != 0)
        marks[start : covered + 1] = INSIDE
        marks[start] = BEGIN
    return marks

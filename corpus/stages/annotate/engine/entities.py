"""Named entities: greedy BILUO tagging, under spaCy's rules for valid moves."""

from typing import Any, NamedTuple

import numpy as np

from corpus.stages.annotate.engine.batch import ENTITY, Batch, Step, Strings
from corpus.stages.annotate.engine.encoder import Encoder
from corpus.stages.annotate.engine.matrix import Flags, Floats, Ints
from corpus.stages.annotate.engine.transitions import Scorer, moves, score_state, scorer, token_shares
from corpus.util.jit import kernel

BEGIN, IN, LAST, UNIT, OUT, NEVER = range(6)
_LETTERS = "BILUO"
_IOB = dict(zip(_LETTERS, ("B-", "I-", "I-", "B-", "O"), strict=True))


class Moves(NamedTuple):
    kind: Ints
    label: Ints
    tag: Ints  # "B-ORG", "I-ORG" or "O"


def entity_step(component: Any, config: dict[str, Any], encoder: Encoder | None, strings: Strings) -> Step:
    """`encoder` is the recogniser's own, or None if it listens to the shared one."""
    network, known = scorer(component, config), moves(component)
    kinds = [_LETTERS.index(letter) if label or letter == "O" else NEVER for letter, label in known]
    table = Moves(
        kind=np.array(kinds, np.int32),
        label=strings.numbers(label for _, label in known),
        tag=strings.numbers(_IOB[letter] + label for letter, label in known),
    )

    def step(batch: Batch) -> None:
        vectors = encoder(batch) if encoder else batch.vectors
        batch.labels[ENTITY] = tag(network, table, vectors, batch.bounds, batch.is_space, batch.sentence_starts)

    return step


@kernel
def tag(network: Scorer, table: Moves, vectors: Floats, bounds: Ints, is_space: Flags, sentence_starts: Flags) -> Ints:
    """Each token's IOB tag. An entity neither crosses a sentence start nor begins with white space."""
    tags = np.zeros(len(vectors), np.int32)
    slots, valid = np.empty(3, np.int32), np.zeros(6, np.bool_)
    hidden, scores = np.empty(len(network.bias) // 2, np.float32), np.empty_like(network.output.bias)
    for text in range(len(bounds) - 1):
        first, end = bounds[text], bounds[text + 1]
        shares = token_shares(network, vectors[first:end])
        opened, label = -1, 0
        for i in range(end - first):
            inside = opened >= 0
            goes_on = first + i + 1 < end and not sentence_starts[first + i + 1]
            valid[OUT], valid[LAST], valid[IN] = not inside, inside, inside and goes_on
            valid[UNIT] = not inside and not is_space[first + i]
            valid[BEGIN] = valid[UNIT] and goes_on
            slots[0], slots[1], slots[2] = i, opened, i - 1 if inside else -1
            score_state(network, shares, slots, hidden, scores)
            best, top = -1, np.float32(-np.inf)
            for move in range(len(table.kind)):
                if scores[move] > top and valid[table.kind[move]] and (not inside or table.label[move] == label):
                    best, top = move, scores[move]
            tags[first + i] = table.tag[best]
            if table.kind[best] == BEGIN:
                opened, label = i, table.label[best]
            elif table.kind[best] == LAST:
                opened = -1
    return tags

"""Recognises named entities by greedy BILUO tagging, with spaCy's rules for valid moves."""

from typing import Any, NamedTuple

import numpy as np

from corpus.stages.annotate.engine.batch import ENTITY, StringTable, TokenBatch
from corpus.stages.annotate.engine.encoder import Tok2VecEncoder
from corpus.stages.annotate.engine.matrix import Bools, Floats, Ints
from corpus.stages.annotate.engine.transitions import (
    TransitionScorer,
    build_scorer,
    list_moves,
    project_tokens,
    score_state,
)
from corpus.util.jit import kernel

BEGIN, IN, LAST, UNIT, OUT, NEVER = range(6)
_MOVE_LETTERS = "BILUO"
_IOB = dict(zip(_MOVE_LETTERS, ("B-", "I-", "I-", "B-", "O"), strict=True))


class EntityMoves(NamedTuple):
    kind: Ints
    label: Ints
    tag: Ints  # the string id of "B-ORG", "I-ORG" or "O"


class EntityStep:
    def __init__(
        self, component: Any, config: dict[str, Any], encoder: Tok2VecEncoder | None, strings: StringTable
    ) -> None:
        """`encoder` is None if the recogniser listens to the shared encoder."""
        self._encoder, move_names = encoder, list_moves(component)
        self._network = build_scorer(component, config, eager_slots=1)  # The others are used only inside an entity.
        kinds = [_MOVE_LETTERS.index(letter) if label or letter == "O" else NEVER for letter, label in move_names]
        self._moves = EntityMoves(
            kind=np.array(kinds, np.int32),
            label=strings.to_ids(label for _, label in move_names),
            tag=strings.to_ids(_IOB[letter] + label for letter, label in move_names),
        )

    def __call__(self, batch: TokenBatch) -> None:
        vectors = self._encoder.encode(batch) if self._encoder else batch.vectors
        batch.labels[ENTITY] = tag_entities(
            self._network, self._moves, vectors, batch.bounds, batch.is_space, batch.sentence_starts
        )


@kernel
def tag_entities(
    network: TransitionScorer,
    move_table: EntityMoves,
    vectors: Floats,
    bounds: Ints,
    is_space: Bools,
    sentence_starts: Bools,
) -> Ints:
    """Return each token's IOB tag. An entity never crosses a sentence start and never begins with white space."""
    tags = np.zeros(len(vectors), np.int32)
    slots, valid = np.empty(3, np.int32), np.zeros(6, np.bool_)
    hidden, scores = np.empty(len(network.bias) // 2, np.float32), np.empty_like(network.output.bias)
    for text in range(len(bounds) - 1):
        first, end = bounds[text], bounds[text + 1]
        projections = project_tokens(network, vectors[first:end])
        entity_start, label = -1, 0
        for i in range(end - first):
            in_entity = entity_start >= 0
            sentence_continues = first + i + 1 < end and not sentence_starts[first + i + 1]
            valid[OUT], valid[LAST], valid[IN] = not in_entity, in_entity, in_entity and sentence_continues
            valid[UNIT] = not in_entity and not is_space[first + i]
            valid[BEGIN] = valid[UNIT] and sentence_continues
            slots[0], slots[1], slots[2] = i, entity_start, i - 1 if in_entity else -1
            score_state(network, projections, slots, hidden, scores)
            best, best_score = -1, np.float32(-np.inf)
            for move in range(len(move_table.kind)):
                if (
                    scores[move] > best_score
                    and valid[move_table.kind[move]]
                    and (not in_entity or move_table.label[move] == label)
                ):
                    best, best_score = move, scores[move]
            tags[first + i] = move_table.tag[best]
            if move_table.kind[best] == BEGIN:
                entity_start, label = i, move_table.label[best]
            elif move_table.kind[best] == LAST:
                entity_start = -1
    return tags

"""Dependencies and sentence starts: greedy arc-eager parsing, under spaCy's rules for valid moves."""

from typing import Any, NamedTuple

import numpy as np

from corpus.stages.annotate.engine.batch import DEP, Batch, Step, Strings, require
from corpus.stages.annotate.engine.matrix import Flags, Floats, Ints
from corpus.stages.annotate.engine.transitions import Scorer, moves, score_state, scorer, token_shares
from corpus.util.jit import kernel

SHIFT, REDUCE, LEFT, RIGHT, BREAK = range(5)
_LETTERS = "SDLRB"


class Moves(NamedTuple):
    """A crossing arc is parsed as an arc to an ancestor of its head, labelled `own||head's`."""

    kind: Ints
    label: Ints
    head_label: Ints  # 0 for an ordinary arc
    root: int


def parser_step(component: Any, config: dict[str, Any], strings: Strings) -> Step:
    network, known = scorer(component, config), moves(component)
    require(all(label != "subtok" for _, label in known), "a parser that joins tokens")
    table = Moves(
        kind=np.array([_LETTERS.index(letter) for letter, _ in known], np.int32),
        label=strings.numbers(label.partition("||")[0] for _, label in known),
        head_label=strings.numbers(label.partition("||")[2] for _, label in known),
        root=strings["ROOT"],
    )

    def step(batch: Batch) -> None:
        out = (batch.heads, batch.labels[DEP], batch.sentence_starts)
        parse(network, table, batch.vectors, batch.bounds, batch.is_space, *out)

    return step


@kernel
def parse(
    network: Scorer, table: Moves, vectors: Floats, bounds: Ints, is_space: Flags,
    heads: Ints, deps: Ints, sentence_starts: Flags,
) -> None:  # fmt: skip
    """Fill `heads`, `deps` and `sentence_starts`, all [tokens]."""
    for text in range(len(bounds) - 1):
        first, end = bounds[text], bounds[text + 1]
        local, arcs = _best_arcs(network, table.kind, token_shares(network, vectors[first:end]))
        wanted = np.zeros(end - first, np.int32)
        for i in range(end - first):
            deps[first + i] = table.root if local[i] == i else table.label[arcs[i]]
            wanted[i] = 0 if local[i] == i else table.head_label[arcs[i]]
        _uncross(local, deps[first:end], wanted, is_space[first:end])
        left_edges = subtree_edges(local)[0]
        for i in range(end - first):
            heads[first + i] = first + local[i]
            if local[i] == i:
                sentence_starts[first + left_edges[i]] = True


@kernel
def _best_arcs(network: Scorer, kinds: Ints, shares: Floats) -> tuple[Ints, Ints]:
    """Each token's head (itself for a root) and the move that attached it."""
    n = len(shares) - 1
    heads, arcs = np.arange(n).astype(np.int32), np.zeros(n, np.int32)
    # All of these have a last entry for token -1, which stays empty.
    left_child, right_child = np.full(n + 1, -1, np.int32), np.full(n + 1, -1, np.int32)
    earlier_right = np.full(n + 1, -1, np.int32)  # the right child before this one
    starts_sentence, unshifted = np.zeros(n + 1, np.bool_), np.zeros(n + 1, np.bool_)
    stack, depth = np.full(n + 3, -1, np.int32), 0
    buffer, waiting = np.full(n + 2, -1, np.int32), n  # a stack too; both have -1 below their bottom
    for i in range(n):
        buffer[i] = n - 1 - i
    slots, valid = np.empty(8, np.int32), np.empty(5, np.bool_)
    hidden, scores = np.empty(len(network.bias) // 2, np.float32), np.empty_like(network.output.bias)

    while depth or waiting:
        b0, b1, s0 = buffer[waiting - 1], buffer[waiting - 2], stack[depth - 1]
        valid[SHIFT] = depth == 0 or (waiting >= 2 and not starts_sentence[b0] and not unshifted[b0])
        valid[REDUCE] = depth > 0
        valid[LEFT] = valid[RIGHT] = depth > 0 and waiting > 0 and not starts_sentence[b0]
        valid[BREAK] = waiting >= 2 and b1 == b0 + 1 and not starts_sentence[b1]
        best, kind = -1, REDUCE
        if waiting:
            slots[0], slots[1], slots[2], slots[3], slots[4] = b0, b1, s0, stack[depth - 2], stack[depth - 3]
            slots[5], slots[6], slots[7] = left_child[b0], left_child[s0], right_child[s0]
            score_state(network, shares, slots, hidden, scores)
            top = np.float32(-np.inf)
            for move in range(len(kinds)):
                if scores[move] > top and valid[kinds[move]]:
                    best, top = move, scores[move]
            kind = kinds[best]

        if kind == RIGHT:
            heads[b0], arcs[b0] = s0, best
            earlier_right[b0], right_child[s0] = right_child[s0], b0
        if kind in (SHIFT, RIGHT):
            stack[depth] = b0
            depth, waiting = depth + 1, waiting - 1
        elif kind == REDUCE:
            if heads[s0] == s0 and depth > 1:  # still without a head: back to the buffer
                unshifted[s0], buffer[waiting] = True, s0
                waiting += 1
            depth -= 1
        elif kind == LEFT:
            if right_child[heads[s0]] == s0:
                right_child[heads[s0]] = earlier_right[s0]
            heads[s0], arcs[s0], left_child[b0], unshifted[b0] = b0, best, s0, False
            depth -= 1
        else:
            starts_sentence[b1] = True
    return heads, arcs


@kernel
def _uncross(heads: Ints, deps: Ints, wanted: Ints, is_space: Flags) -> None:
    """Give each token with a `wanted` head label the nearest such descendant of its head, if any."""
    if not wanted.any():
        return
    left, right = subtree_edges(heads)
    queue = np.empty(len(heads), np.int32)
    for token in range(len(heads)):
        queue[0], taken, queued = heads[token], 0, 1
        while wanted[token] and taken < queued:
            parent = np.int64(queue[taken])
            taken += 1
            for child in range(left[parent], right[parent] + 1):
                if heads[child] != parent or child in (parent, token) or is_space[child]:
                    continue
                if deps[child] == wanted[token] and not wanted[child]:
                    heads[token], queued = child, 0
                    break
                queue[queued] = child
                queued += 1
        wanted[token] = 0


@kernel
def subtree_edges(heads: Ints) -> tuple[Ints, Ints]:
    """The first and the last token under each token, itself included."""
    left = np.arange(len(heads)).astype(np.int32)
    right = left.copy()
    for token in range(len(heads)):
        at = token
        while token < left[heads[at]]:
            at = heads[at]
            left[at] = token
    for token in range(len(heads) - 1, -1, -1):
        at = token
        while token > right[heads[at]]:
            at = heads[at]
            right[at] = token
    return left, right

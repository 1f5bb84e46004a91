"""Entities as spans of tokens, and one source of them laid over another."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray


class Spans(NamedTuple):
    """In order, and not overlapping."""

    firsts: NDArray[Any]
    ends: NDArray[Any]
    labels: pa.Array
    ids: pa.Array
    origins: pa.Array | str  # "model", "gazetteer" or "domain"

    def under(self, upper: "Spans") -> "Spans":
        """Those that `upper` touches give way to it. One with the same tokens and label hands on its id."""
        if not len(upper.firsts):
            return self
        nearest = np.minimum(np.searchsorted(upper.ends, self.firsts, "right"), len(upper.ends) - 1)
        kept = np.flatnonzero((upper.firsts[nearest] >= self.ends) | (upper.ends[nearest] <= self.firsts))
        if self.ids.null_count < len(self.ids):
            same = np.minimum(np.searchsorted(self.firsts, upper.firsts), len(self.firsts) - 1)
            is_same = pa.array((self.firsts[same] == upper.firsts) & (self.ends[same] == upper.ends))
            handed = pc.if_else(
                pc.and_(is_same, pc.equal(self.labels.take(same), upper.labels)), self.ids.take(same), None
            )
            upper = upper._replace(ids=pc.coalesce(upper.ids, handed))
        firsts, ends = np.append(self.firsts[kept], upper.firsts), np.append(self.ends[kept], upper.ends)
        order = np.argsort(firsts)
        pairs = zip(self.columns(), upper.columns(), strict=True)
        return Spans(firsts[order], ends[order], *(pa.concat_arrays([a.take(kept), b]).take(order) for a, b in pairs))

    def columns(self) -> tuple[pa.Array, pa.Array, pa.Array]:
        origins = pa.repeat(self.origins, len(self.firsts)) if isinstance(self.origins, str) else self.origins
        return self.labels, self.ids, origins

    def tags(self, count: int) -> pa.Array:
        """IOB, for that many tokens."""
        names = pa.concat_arrays(
            [*(pc.binary_join_element_wise(part, self.labels, "") for part in ("B-", "I-")), pa.array(["O"])]
        )
        codes = np.full(count, len(names) - 1)
        lengths = self.ends - self.firsts
        inside = np.arange(lengths.sum()) + np.repeat(self.firsts - (np.cumsum(lengths) - lengths), lengths)
        codes[inside] = len(self.firsts) + np.repeat(np.arange(len(self.firsts)), lengths)
        codes[self.firsts] = np.arange(len(self.firsts))
        return names.take(codes)


def spans_of(tags: pa.Array, origin: str) -> Spans:
    begins, inside = (
        pc.starts_with(tags, prefix).fill_null(False).to_numpy(zero_copy_only=False) for prefix in ("B-", "I-")
    )
    begins = begins | (inside & ~np.append(False, begins | inside)[:-1])
    firsts = np.flatnonzero(begins)
    ends = np.flatnonzero((begins | inside) & ~np.append(inside & ~begins, False)[1:]) + 1
    return Spans(
        firsts, ends, pc.utf8_slice_codeunits(tags.take(firsts), 2), pa.nulls(len(firsts), pa.string()), origin
    )

"""The bounding boxes of the subpaths and images of a page."""

import numpy as np

from corpus.model.glyphs import StructArray
from corpus.util.jit import kernel

SHAPE = np.dtype(
    [
        ("left", "f4"),
        ("top", "f4"),
        ("right", "f4"),
        ("bottom", "f4"),
        ("first_point", "i4"),
        ("colour", "u4"),
        ("paint", "u1"),
    ],
    align=True,
)


@kernel
def find_shapes(points: StructArray) -> StructArray:
    shapes, count = np.empty(len(points), SHAPE), 0
    for i, point in enumerate(points):
        if point.starts or not count:
            shape = shapes[count]
            count += 1
            shape.left, shape.top, shape.right, shape.bottom = point.x, point.y, point.x, point.y
            shape.first_point, shape.colour, shape.paint = i, point.colour, point.paint
        shape = shapes[count - 1]
        shape.left, shape.right = min(shape.left, point.x), max(shape.right, point.x)
        shape.top, shape.bottom = min(shape.top, point.y), max(shape.bottom, point.y)
    return shapes[:count]

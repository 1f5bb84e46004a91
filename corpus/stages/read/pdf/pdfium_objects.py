"""A Numba kernel that reads the objects of a PDFium page in painting order. Its `api_table` is `native.API`."""

import math
from typing import Any, NamedTuple

import numpy as np
import pypdfium2.raw as raw

from corpus.model.glyphs import CURVED, FILLED, IMAGE, POINT, STROKED, StructArray, StructRow
from corpus.stages.read.pdf.engine import MAX_LINE_THICKNESS, MAX_POINTS, Matrix, outline_thick_line
from corpus.stages.read.pdf.native import call_int, call_pointer
from corpus.util.jit import inline, kernel

Bounds = tuple[float, float, float, float]  # left, top, right, bottom on the displayed page

# A text object shows a string in one font. Both boxes are on the displayed page.
TEXT_OBJECT = np.dtype(
    [
        ("handle", "i8"),
        ("layer", "i8"),  # tells the layers (optional content) of a page apart; 0 if it has none
        ("form", "i8"),  # the innermost form XObject around it, or 0
        ("points_before", "i4"),  # how many of the page's points were painted before it
        ("box", "f4", 4),
        ("clip", "f4", 4),  # the bounding box of its clipping path
        ("is_blank", "?"),  # It is painted in white, or not at all.
        ("has_no_width", "?"),  # It shows only spaces, or glyphs that are not installed.
    ],
    align=True,
)
WHITE = 0xFFFFFF
MAX_CLIP_SEGMENTS = 64  # A more complex clipping path is ignored.
MIN_TEXT_WIDTH = 0.01  # points; PDFium leaves narrower text objects out of a page's text
_NO_CLIP = (-1e9, -1e9, 1e9, 1e9)
_FILL, _INVISIBLE = raw.FPDF_TEXTRENDERMODE_FILL, raw.FPDF_TEXTRENDERMODE_INVISIBLE
_NAME_KEY = np.frombuffer(b"Name\0", np.uint8).copy()
_O, _C = map(ord, "OC")


class PageObjects(NamedTuple):
    points: StructArray  # the corners of all paths and images
    texts: StructArray


@kernel
def read_objects(api_table: StructArray, page: int, matrix: Matrix) -> PageObjects:
    """Read the objects of a page, including those in form XObjects."""
    api = api_table[0]
    points, count = np.empty(MAX_POINTS, POINT), 0
    texts, text_count = np.empty(256, TEXT_OBJECT), 0
    floats, integers, name = np.zeros(6, np.float32), np.zeros(4, np.uint32), np.zeros(64, np.uint16)
    # Each entry is the page or a form: its next object, its matrix, its clip and its layer.
    open_forms: list[tuple[Any, int, Matrix, Bounds, Any]] = [(np.int64(page), 0, matrix, _NO_CLIP, np.int64(0))]
    while open_forms:
        parent, first, outer, clip, layer = open_forms.pop()
        is_page = parent == page
        total = call_int(api.FPDFPage_CountObjects if is_page else api.FPDFFormObj_CountObjects, (parent,))
        for i in range(first, total):
            handle = call_pointer(api.FPDFPage_GetObject if is_page else api.FPDFFormObj_GetObject, (parent, i))
            kind = call_int(api.FPDFPageObj_GetType, (handle,))
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                if text_count == len(texts):
                    texts = np.concatenate((texts, texts))
                text = texts[text_count]
                text_count += 1
                text.handle, text.form, text.points_before = handle, 0 if is_page else parent, count
                text.layer = _read_layer(api, handle, name) or layer
                text.clip[0], text.clip[1], text.clip[2], text.clip[3] = _read_clip(api, handle, outer, clip, floats)
                text.box[0], text.box[1], text.box[2], text.box[3] = _read_bounds(api, handle, outer, floats)
                text.has_no_width = abs(floats[2] - floats[0]) < MIN_TEXT_WIDTH
                mode = call_int(api.FPDFTextObj_GetTextRenderMode, (handle,))
                is_white = read_colour(api.FPDFPageObj_GetFillColor, handle, integers) == WHITE or integers[3] == 0
                text.is_blank = mode == _INVISIBLE or (mode == _FILL and is_white)
            elif kind == raw.FPDF_PAGEOBJ_FORM:
                inner_clip, inner = (
                    _read_clip(api, handle, outer, clip, floats),
                    _read_matrix(api, handle, outer, floats),
                )
                open_forms.append((parent, i + 1, outer, clip, layer))
                open_forms.append((handle, 0, inner, inner_clip, _read_layer(api, handle, name) or layer))
                break
            elif count + 2 <= MAX_POINTS:
                count = _read_points(api, handle, kind, outer, points, count, floats, integers)
    return PageObjects(points[:count].copy(), texts[:text_count])


@inline
def read_colour(getter: int, handle: int, channels: StructArray) -> int:
    """Return an object's colour as 0xRRGGBB, and leave its opacity in `channels[3]`."""
    channels[0] = channels[1] = channels[2] = 0
    channels[3] = 255
    call_int(getter, (handle, channels, channels[1:], channels[2:], channels[3:]))
    return int(np.int64(channels[0]) << 16 | np.int64(channels[1]) << 8 | np.int64(channels[2]))


@inline
def _read_points(
    api: StructRow, handle: int, kind: int, outer: Matrix, points: StructArray, count: int,
    floats: StructArray, integers: StructArray,
) -> int:  # fmt: skip
    """Write the points of a path, image or shading from `points[count]`, and return the new count."""
    first, paint = count, IMAGE if kind == raw.FPDF_PAGEOBJ_IMAGE else CURVED
    get_colour = api.FPDFPageObj_GetFillColor
    if kind == raw.FPDF_PAGEOBJ_PATH:
        inner = _read_matrix(api, handle, outer, floats)
        call_int(api.FPDFPath_GetDrawMode, (handle, integers, integers[1:]))
        paint = FILLED * (integers[0] != 0) | STROKED * (integers[1] != 0)
        for k in range(min(call_int(api.FPDFPath_CountSegments, (handle,)), MAX_POINTS - count)):
            segment = call_pointer(api.FPDFPath_GetPathSegment, (handle, k))
            segment_type = call_int(api.FPDFPathSegment_GetType, (segment,))
            if segment_type == raw.FPDF_SEGMENT_BEZIERTO:
                paint |= CURVED
                break
            call_int(api.FPDFPathSegment_GetPoint, (segment, floats, floats[1:]))
            points[count].x, points[count].y = _transform(inner, floats[0], floats[1])
            points[count].starts = segment_type == raw.FPDF_SEGMENT_MOVETO
            count += 1
        if paint == STROKED and count == first + 2 and count + 3 <= MAX_POINTS:
            call_int(api.FPDFPageObj_GetStrokeWidth, (handle, floats))
            thickness = floats[0] * math.hypot(inner[0], inner[1])
            if thickness > MAX_LINE_THICKNESS:
                start, end, count = points[first], points[first + 1], first + 5
                for k, corner in enumerate(outline_thick_line(start.x, start.y, end.x, end.y, thickness)):
                    (points[first + k].x, points[first + k].y), points[first + k].starts = corner, k == 0
                paint, get_colour = FILLED, api.FPDFPageObj_GetStrokeColor
    if paint & (CURVED | IMAGE):
        start, end, count = points[first], points[first + 1], first + 2
        start.x, start.y, end.x, end.y = _read_bounds(api, handle, outer, floats)
        start.starts, end.starts = True, False
    colour = read_colour(get_colour, handle, integers)
    for point in points[first:count]:
        point.paint, point.colour = paint, colour
    return count


@inline
def _read_bounds(api: StructRow, handle: int, outer: Matrix, floats: StructArray) -> Bounds:
    call_int(api.FPDFPageObj_GetBounds, (handle, floats, floats[1:], floats[2:], floats[3:]))
    (x0, y0), (x1, y1) = _transform(outer, floats[0], floats[1]), _transform(outer, floats[2], floats[3])
    return min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)


@inline
def _read_clip(api: StructRow, handle: int, outer: Matrix, clip: Bounds, floats: StructArray) -> Bounds:
    """Return the intersection of `clip` with the bounding boxes of the object's clipping paths."""
    paths = call_pointer(api.FPDFPageObj_GetClipPath, (handle,))
    for path in range(call_int(api.FPDFClipPath_CountPaths, (paths,))):
        segment_count = call_int(api.FPDFClipPath_CountPathSegments, (paths, path))
        if 0 < segment_count <= MAX_CLIP_SEGMENTS:
            left, top, right, bottom = np.inf, np.inf, -np.inf, -np.inf
            for k in range(segment_count):
                segment = call_pointer(api.FPDFClipPath_GetPathSegment, (paths, path, k))
                call_int(api.FPDFPathSegment_GetPoint, (segment, floats, floats[1:]))
                x, y = _transform(outer, floats[0], floats[1])
                left, top, right, bottom = min(left, x), min(top, y), max(right, x), max(bottom, y)
            clip = max(clip[0], left), max(clip[1], top), min(clip[2], right), min(clip[3], bottom)
    return clip


@inline
def _read_layer(api: StructRow, handle: int, name: StructArray) -> int:
    """Return a hash of the names of the layers that an object is marked with, or 0 if there are none."""
    layer, length = np.int64(0), name[-4:]  # The last four entries receive a length, which is not needed.
    for i in range(call_int(api.FPDFPageObj_CountMarks, (handle,))):
        mark = call_pointer(api.FPDFPageObj_GetMark, (handle, i))
        name[0] = 0
        call_int(api.FPDFPageObjMark_GetName, (mark, name, 6, length))
        if name[0] == _O and name[1] == _C:
            name[:] = 0
            call_int(api.FPDFPageObjMark_GetParamStringValue, (mark, _NAME_KEY, name, 2 * len(name) - 8, length))
            for code in name:
                layer = layer * 1_000_003 + code | 1
    return int(layer)


@inline
def _read_matrix(api: StructRow, handle: int, outer: Matrix, floats: StructArray) -> Matrix:
    """Return the object's matrix, followed by `outer`."""
    call_int(api.FPDFPageObj_GetMatrix, (handle, floats))
    a, b, c, d, _, _ = outer
    e, f = _transform(outer, floats[4], floats[5])
    return (
        floats[0] * a + floats[1] * c, floats[0] * b + floats[1] * d,
        floats[2] * a + floats[3] * c, floats[2] * b + floats[3] * d, e, f,
    )  # fmt: skip


@inline
def _transform(matrix: Matrix, x: float, y: float) -> tuple[float, float]:
    a, b, c, d, e, f = matrix
    return a * x + c * y + e, b * x + d * y + f

"""Calls PDFium from Numba, which is about six times faster than one ctypes call per glyph.

Kernels receive the function addresses as an argument, `API`. The compiled code therefore contains no address that is
specific to one process, and it can be cached.
"""

import ctypes
from typing import Any

import numpy as np
import pypdfium2.raw as raw
from llvmlite import ir
from numba import types
from numba.core import cgutils

from corpus.util.jit import intrinsic

_FUNCTION_NAMES = """
FPDFClipPath_CountPaths FPDFClipPath_CountPathSegments FPDFClipPath_GetPathSegment FPDFFont_GetGlyphPath
FPDFFont_GetGlyphWidth FPDFPageObj_CountMarks FPDFPageObj_GetClipPath FPDFPageObj_GetMark FPDFPageObjMark_GetName
FPDFPageObjMark_GetParamStringValue FPDFPageObj_GetStrokeColor FPDFPageObj_GetStrokeWidth
FPDFFont_GetBaseFontName FPDFFont_GetFlags FPDFFont_GetIsEmbedded FPDFFormObj_CountObjects FPDFFormObj_GetObject
FPDFPage_CountObjects FPDFPage_GetObject FPDFPageObj_GetBounds FPDFPageObj_GetFillColor
FPDFPageObj_GetMarkedContentID FPDFPageObj_GetMatrix FPDFPageObj_GetType FPDFPath_CountSegments
FPDFPath_GetDrawMode FPDFPath_GetPathSegment FPDFPathSegment_GetPoint FPDFPathSegment_GetType
FPDFText_CountChars FPDFText_GetCharOrigin FPDFText_GetFontSize FPDFText_GetLooseCharBox FPDFText_GetMatrix
FPDFText_GetTextObject FPDFText_GetUnicode FPDFText_HasUnicodeMapError FPDFText_IsGenerated FPDFText_IsHyphen
FPDFTextObj_GetFont FPDFTextObj_GetTextRenderMode FPDF_StructElement_CountChildren
FPDF_StructElement_GetChildAtIndex FPDF_StructElement_GetChildMarkedContentID FPDF_StructElement_GetType
FPDF_StructTree_Close FPDF_StructTree_CountChildren FPDF_StructTree_GetChildAtIndex FPDF_StructTree_GetForPage
""".split()  # noqa: SIM905


def get_address(pointer: Any) -> int:
    return ctypes.cast(pointer, ctypes.c_void_p).value or 0


API = np.array(
    [tuple(get_address(getattr(raw, name)) for name in _FUNCTION_NAMES)], [(name, "i8") for name in _FUNCTION_NAMES]
)


def _make_caller(return_type: Any) -> Any:
    """Return an intrinsic that calls a C function whose arguments are integers, pointers and float32.

    On 64-bit systems each such argument takes one register. An array is passed as the address of its data, and is kept
    alive during the call.
    """

    @intrinsic
    def call(typing_context: Any, function: Any, arguments: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            c_arguments = []
            for value, numba_type in zip(cgutils.unpack_tuple(builder, values[1]), arguments, strict=True):
                if isinstance(numba_type, types.Array):
                    c_arguments.append(context.make_array(numba_type)(context, builder, value).data)
                elif numba_type == types.float32:
                    c_arguments.append(value)
                else:
                    c_arguments.append(context.cast(builder, value, numba_type, types.int64))
            prototype = ir.FunctionType(context.get_value_type(return_type), [word.type for word in c_arguments])
            return builder.call(builder.inttoptr(values[0], prototype.as_pointer()), c_arguments)

        return return_type(types.int64, arguments), generate

    return call


call_int, call_pointer, call_double = map(_make_caller, (types.int32, types.int64, types.float64))

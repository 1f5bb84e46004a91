"""Calls PDFium from Numba, which is some six times faster than a ctypes call for each glyph.

Function addresses travel in `API`, so nothing of one process is compiled in and kernels can be cached.
"""

import ctypes
from typing import Any

import numpy as np
import pypdfium2.raw as raw
from llvmlite import ir
from numba import types
from numba.core import cgutils

from corpus.util.jit import intrinsic

_FUNCTIONS = """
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


def address(pointer: Any) -> int:
    return ctypes.cast(pointer, ctypes.c_void_p).value or 0


API = np.array([tuple(address(getattr(raw, name)) for name in _FUNCTIONS)], [(name, "i8") for name in _FUNCTIONS])


def _caller(result: Any) -> Any:
    """A call to a C function of integers and pointers: on 64-bit systems each takes one register.

    An array stands for the address of its data, and is kept alive for the call.
    """

    @intrinsic
    def call(typing: Any, function: Any, arguments: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            words = []
            for value, kind in zip(cgutils.unpack_tuple(builder, values[1]), arguments, strict=True):
                if isinstance(kind, types.Array):
                    words.append(context.make_array(kind)(context, builder, value).data)
                else:
                    words.append(context.cast(builder, value, kind, types.int64))
            prototype = ir.FunctionType(context.get_value_type(result), [word.type for word in words])
            return builder.call(builder.inttoptr(values[0], prototype.as_pointer()), words)

        return result(types.int64, arguments), generate

    return call


call_int, call_pointer, call_double = map(_caller, (types.int32, types.int64, types.float64))

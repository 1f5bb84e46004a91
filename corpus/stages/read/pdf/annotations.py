"""Reads what the annotations of a PDFium page show: the values of form fields, typed-on text and stamps."""

import ctypes
from typing import Any, NamedTuple

import pypdfium2.raw as raw

from corpus.stages.read.pdf.forms import FormField

_CHECKABLE_FIELD_TYPES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_TEXT_FIELD_TYPES = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
# These annotations add text to a page, or cover it, or strike it out. A comment in a pop-up note is not on the page.
_PRINTED_TYPES = (
    raw.FPDF_ANNOT_FREETEXT,
    raw.FPDF_ANNOT_STAMP,
    raw.FPDF_ANNOT_WATERMARK,
    raw.FPDF_ANNOT_SQUARE,
    raw.FPDF_ANNOT_STRIKEOUT,
)
_UNSEEN_FLAGS = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_EMPTY_STRING_BYTES = 2


class PageAnnotations(NamedTuple):
    fields: list[FormField]  # Typed-on text that has no stored appearance is among them.
    printed: set[int]  # the indices of the annotations whose appearance belongs to the page
    attachment_count: int


def read_annotations(page: Any, form: Any) -> PageAnnotations:
    """`form` is the document's form environment, or None."""
    fields, printed, attachment_count, box = [], set(), 0, raw.FS_RECTF()
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        value: str | bool | None = None
        attachment_count += kind == raw.FPDF_ANNOT_FILEATTACHMENT
        if kind == raw.FPDF_ANNOT_WIDGET and form:
            value = _read_field_value(form, annotation)
        elif kind in _PRINTED_TYPES and not raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN_FLAGS:
            if raw.FPDFAnnot_GetAP(annotation, raw.FPDF_ANNOT_APPEARANCEMODE_NORMAL, None, 0) > _EMPTY_STRING_BYTES:
                printed.add(index)
            elif kind == raw.FPDF_ANNOT_FREETEXT:
                value = read_string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
        if value is not None:
            raw.FPDFAnnot_GetRect(annotation, box)
            fields.append(FormField(to_corners(box), value, raw.FPDFAnnot_GetFlags(annotation)))
        raw.FPDFPage_CloseAnnot(annotation)
    return PageAnnotations(fields, printed, attachment_count)


def flatten_annotations(page: Any, indices: set[int]) -> None:
    """Make these annotations part of the page's content, in memory. The page must then be loaded again."""
    for index in reversed(range(raw.FPDFPage_GetAnnotCount(page))):
        if index not in indices:
            raw.FPDFPage_RemoveAnnot(page, index)
    raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)


def _read_field_value(form: Any, widget: Any) -> str | bool | None:
    kind = raw.FPDFAnnot_GetFormFieldType(form, widget)
    if kind in _CHECKABLE_FIELD_TYPES:
        return read_string(raw.FPDFAnnot_GetStringValue, widget, b"AS") not in ("", "Off")
    return read_string(raw.FPDFAnnot_GetFormFieldValue, form, widget) if kind in _TEXT_FIELD_TYPES else None


def read_string(getter: Any, *arguments: Any) -> str:
    """Call a PDFium function that writes a UTF-16 string: first to get the length, and then to get the text."""
    text = (ctypes.c_ushort * (getter(*arguments, None, 0) // 2))()
    getter(*arguments, text, ctypes.sizeof(text))
    return bytes(text)[:-2].decode("utf-16-le", "replace")


def to_corners(box: Any) -> tuple[float, float, float, float]:
    return box.left, box.bottom, box.right, box.top

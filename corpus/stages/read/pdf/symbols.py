"""Gives the glyphs of symbol fonts their signs, where the PDF has no Unicode or only a private code for them."""

import functools
import re
from collections.abc import Sequence

import numpy as np

from corpus.model.glyphs import StructArray
from corpus.stages.read.symbol_fonts import PRIVATE_USE_OFFSET, decode_symbols

_WINDOWS_FONT = re.compile(r"(?<![a-z])(?:symbol|wingdings(?!\W?[23])|webdings|zapfdingbats)")
# The signs of TeX's two encodings for mathematics, OMS and OMX, from code 0. Many have no standard glyph name.
_TEX_ENCODINGS = {
    re.compile(r"cmb?sy|lmmathsymbols|[tp]xb?sy(?![a-z])"): (
        "−·×∗÷⋄±∓⊕⊖⊗⊘⊙◯∘•≍≡⊆⊇≤≥⪯⪰∼≈⊂⊃≪≫≺≻←→↑↓↔↗↘≃⇐⇒⇑⇓⇔↖↙∝′∞∈∋△▽/↦∀∃¬∅ℜℑ⊤⊥"
        "ℵABCDEFGHIJKLMNOPQRSTUVWXYZ∪∩⊎∧∨⊢⊣⌊⌋⌈⌉{}⟨⟩|‖↕⇕∖≀√⨿∇∫⊔⊓⊑⊒§†‡¶♣♢♡♠"
    ),
    re.compile(r"cmex|lmmathextension|[tp]xb?ex(?![a-z])"): (
        "()[]⌊⌋⌈⌉{}⟨⟩|‖/∖()()[]⌊⌋⌈⌉{}⟨⟩/∖()[]⌊⌋⌈⌉{}⟨⟩/∖/∖⎛⎞⎡⎤⎣⎦⎢⎥⎧⎫⎩⎭⎨⎬⎪⏐"
        "⎝⎠⎜⎟⟨⟩⨆⨆∮∮⨀⨀⨁⨁⨂⨂∑∏∫⋃⋂⨄⋀⋁∑∏∫⋃⋂⨄⋀⋁∐∐ˆˆˆ˜˜˜[]⌊⌋⌈⌉{}√√√√√⏐⏐‖↑↓⏞⏞⏟⏟⇑⇓"
    ),
}


def decode_symbol_glyphs(glyphs: StructArray, font_names: Sequence[str]) -> None:
    """Change the glyphs in place. Without this, Word's µ would be a private code, and TeX's ∑ would be an X."""
    for font, name in enumerate(font_names):
        tex_signs, windows_family = _identify_font(name)
        if not tex_signs and not windows_family:
            continue
        for i in np.flatnonzero(glyphs["font"] == font).tolist():
            glyph = glyphs[i]
            code = int(glyph["code"])
            # A sign without Unicode often comes as its code in ASCII, and TeX's fonts of signs have no such letters.
            if code < len(tex_signs) and (glyph["unmapped"] or chr(code).isalnum()):
                glyph["code"], glyph["unmapped"] = ord(tex_signs[code]), False
            elif windows_family and code >= PRIVATE_USE_OFFSET:
                glyph["code"] = ord(decode_symbols(chr(code), windows_family)[0])


@functools.lru_cache(maxsize=1024)
def _identify_font(name: str) -> tuple[str, str]:
    """Return the font's signs if it is one of TeX's, and its family if it is a symbol font of Windows."""
    tex_signs = next((signs for pattern, signs in _TEX_ENCODINGS.items() if pattern.search(name.lower())), "")
    return tex_signs, family[0] if (family := _WINDOWS_FONT.search(name.lower())) else ""

"""Converts text in a symbol font to Unicode. Such a font draws other signs in the places of the Latin letters."""

PRIVATE_USE_OFFSET = 0xF000  # Windows stores a symbol's code either as it is, or with this added.

# The signs of Adobe's Symbol encoding, from the codes 0x20 and 0xA0. A space stands for a code that has no sign.
_SYMBOL_LOW = " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼"
_SYMBOL_HIGH = "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪ ⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭"
SYMBOL = dict(enumerate(_SYMBOL_LOW, 0x20)) | dict(enumerate(_SYMBOL_HIGH, 0xA0))

_FONTS = {"symbol": SYMBOL}
_TABLES = {
    font: signs | {code + PRIVATE_USE_OFFSET: sign for code, sign in signs.items()} for font, signs in _FONTS.items()
}


def decode_symbols(text: str, font: str) -> str:
    """Return the signs that this font draws for the text. Text in any other font is returned as it is."""
    table = _TABLES.get(font.strip().lower())
    return text.translate(table) if table else text

"""Converts text in a symbol font to Unicode. Such a font draws other signs in the places of the Latin letters."""

import functools
import sys

PRIVATE_USE_OFFSET = 0xF000  # Windows stores a symbol's code either as it is, or with this added.

# The signs of Adobe's Symbol encoding, from the codes 0x20 and 0xA0. A space stands for a code that has no sign.
_SYMBOL_LOW = " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼"
_SYMBOL_HIGH = "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪ ⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭"
SYMBOL = dict(enumerate(_SYMBOL_LOW, 0x20)) | dict(enumerate(_SYMBOL_HIGH, 0xA0))

UNKNOWN_SIGN = "\ufffd"
_CODES = range(0x21, 0x100)


def _number_signs(rows: dict[int, str]) -> dict[int, str]:
    """Return the signs by their codes, given rows of signs by the code of the first."""
    return {code: sign for first, signs in rows.items() for code, sign in enumerate(signs, first)}


# Where Unicode has several similar signs, such as empty boxes, these tables have the most common one.
_WINGDINGS = _number_signs({
    0x21: "🖉✂✁👓🕭🕮🕯☎✆✉🖃📪📫📬📭📁📂📄🗏🗐🗄⌛⌨🖰🖲💻🖴🖫🖬✇✍🖎✌👌👍👎☜☞☝☟🖐☺😐☹💣☠🏳🏱✈☼💧❄🕆✞🕈✠✡☪☯🕉☸",
    0x5E: "♈♉♊♋♌♍♎♏♐♑♒♓&&●❍■☐☐❑❒⬧⧫◆❖⬥☒⮹⌘❀✿❝❞", 0x80: "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿",
    0x9E: "·•▪○○○◉◎❍▪☐🟂✦★✶✴✹✵", 0xB7: "🕐🕑🕒🕓🕔🕕🕖🕗🕘🕙🕚🕛", 0xD5: "⌫⌦⮘➢⮙⮛⮈➲⮉⮋←→↑↓↖↗↙↘←→↑↓↖↗↙↘⇦⇨⇧⇩⬄⇳",
    0xFB: "✗✓☒☑",
})  # fmt: skip
_WINGDINGS_2 = _number_signs(
    {0x27: "☎", 0x2A: "☐", 0x4F: "✗✓☒☑☒☒", 0x69: "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿", 0x95: "••●●○", 0xA0: "▪■■☐"}
)
_WINGDINGS_3 = _number_signs({0x21: "←→↑↓↖↗↙↘", 0x66: "←→↑↓↖↗↙↘↔↕▲▼△▽◀▶◁▷", 0x7C: "◀▶", 0x81: "▲▼◀▶"})
_WEBDINGS = _number_signs({0x33: "◀▶▲▼", 0x3C: "■●", 0x61: "✓", 0x63: "☐", 0x67: "■", 0x6E: "●", 0x72: "✗"})
# Unicode's block of dingbats follows this font, apart from the signs that Unicode already had.
_ZAPF_DINGBATS = {code: chr(code + 0x26E0) for code in range(0x21, 0x7F)}
_ZAPF_DINGBATS |= {code: chr(code + 0x26C0) for code in range(0xA1, 0xFF) if code != 0xF0}
_ZAPF_DINGBATS |= _number_signs({
    0x25: "☎", 0x2A: "☛☞", 0x48: "★", 0x6C: "●", 0x6E: "■", 0x73: "▲▼◆", 0x77: "◗", 0x80: "❨❩❪❫❬❭❮❯❰❱❲❳❴❵",
    0xA8: "♣♦♥♠①②③④⑤⑥⑦⑧⑨⑩", 0xD5: "→↔↕",
})  # fmt: skip

_FONTS = {
    **dict.fromkeys(("symbol", "symbolmt", "symbolps", "standardsymbolsl", "standardsymbolsps"), SYMBOL),
    **dict.fromkeys(("zapfdingbats", "itczapfdingbats", "dingbats", "monotypesorts"), _ZAPF_DINGBATS),
    "wingdings": _WINGDINGS, "wingdings2": _WINGDINGS_2, "wingdings3": _WINGDINGS_3, "webdings": _WEBDINGS,
    **{font: {} for font in ("marlett", "mtextra", "msoutlook", "bookshelfsymbol7", "msreferencespecialty")},
}  # fmt: skip


def is_symbol_font(font: str) -> bool:
    return _get_table(font) is not None


def decode_symbols(text: str, font: str) -> str:
    """Return the signs that this font draws for the text. Text in any other font is returned as it is."""
    table = _get_table(font)
    return text.translate(table) if table else text


def decode_symbol_code(code: int, font: str) -> str:
    """Return the sign that a document gives by its code and its font, which may be an ordinary font."""
    if not 0x20 <= code <= sys.maxunicode or 0xD800 <= code < 0xE000 or code in (0xFFFE, 0xFFFF):
        return UNKNOWN_SIGN
    sign = decode_symbols(chr(code), font)
    return UNKNOWN_SIGN if ord(sign) - PRIVATE_USE_OFFSET in _CODES else sign


@functools.lru_cache(maxsize=256)
def _get_table(font: str) -> dict[int, str] | None:
    if (signs := _FONTS.get("".join(filter(str.isalnum, font.lower())).removesuffix("regular"))) is None:
        return None
    table = {0x20: " "} | {code: signs.get(code, UNKNOWN_SIGN) for code in _CODES}
    table |= {code + PRIVATE_USE_OFFSET: sign for code, sign in table.items()}
    if signs is not SYMBOL:  # Windows may store the codes from 0x80 to 0x9F as the characters of its code page.
        table |= {ord(bytes([code]).decode("cp1252", "replace")): table[code] for code in range(0x80, 0xA0)}
    return table | {0xA0: " "}

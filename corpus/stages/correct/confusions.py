"""The characters that OCR confuses, each with a cost. A cost of n means a probability of 10**-n."""

from collections import defaultdict

LIKELY_COST, POSSIBLE_COST = 1.8, 2.8  # the confusions in the two tables below
BROKEN_LETTER_COST = 3.0  # a letter that was read as several fragments
ANY_EDIT_COST = 4.6  # any other wrong letter
LOST_SPACE_COST = 4.0  # a lost space
FRAGMENT_CHARACTERS = "{}[]()<>^\\|~_%!?'\"-"  # The fragments of a broken letter are read as these characters.
# Each key is the printed text, and its value lists the ways in which OCR misreads it.
_LIKELY_CONFUSIONS = {
    "h": "li ii b lr", "m": "rn in ni iu nn rri iii tn", "n": "u ri ii", "u": "n ii ri", "e": "c", "c": "e",
    "l": "1 i I !", "i": "l 1", "o": "0", "d": "cl", "w": "vv", "s": "5", "rn": "m", "b": "h", "f": "t", "t": "f",
    "y": "v j", "á": "a d", "é": "e", "í": "i l", "ó": "o 6", "ú": "u", "ñ": "n fi ri ii", "ü": "u ii i", "à": "a",
    "è": "e", "ì": "i", "ò": "o", "ù": "u",
}  # fmt: skip
_POSSIBLE_CONFUSIONS = {
    "a": "o s e u ii á à", "o": "a c e ó ò", "e": "o a s é è", "i": "t j f r í ì", "l": "t f j", "t": "l i r",
    "r": "t i v", "n": "m h a rr ti", "u": "v a ir ti li ix ú", "h": "n k ti", "m": "n u ui nu ln", "v": "y u",
    "w": "iv v", "g": "q 9 8", "q": "g", "s": "8 S", "c": "o", "f": "l i", "fi": "h n", "fl": "il", "k": "lc",
    "in": "m", "ni": "m", "ri": "n", "li": "h u", "ll": "u n", "d": "tl", "b": "lj Ij 6", "y": "3 3v", "ly": "h",
}  # fmt: skip
# The strokes of a thin y come apart.
_LIKELY_CONFUSIONS["y"] += "".join(f" {left}{right}" for left in "}j3" for right in "'-^") + " } _v \\' \\-"

# Each entry is (OCR text, printed text, cost), stored under the first character of the OCR text.
MISREADINGS: defaultdict[str, list[tuple[str, str, float]]] = defaultdict(list)
for cost, table in ((LIKELY_COST, _LIKELY_CONFUSIONS), (POSSIBLE_COST, _POSSIBLE_CONFUSIONS)):
    for printed, ocr_texts in table.items():
        for ocr_text in ocr_texts.split():
            MISREADINGS[ocr_text[0]].append((ocr_text, printed, cost))

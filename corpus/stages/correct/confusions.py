"""What OCR takes for what. A cost is the power of ten by which a misreading is rare."""

from collections import defaultdict

LIKELY, POSSIBLE, BROKEN, ANY = 1.8, 2.8, 3.0, 4.6
SPLIT = 4.0  # a lost space
DEBRIS = "{}[]()<>^\\|~_%!?'\"-"  # what the pieces of a broken letter are read as
# printed: what it is read as
_LIKELY = {
    "h": "li ii b lr", "m": "rn in ni iu nn rri iii tn", "n": "u ri ii", "u": "n ii ri", "e": "c", "c": "e",
    "l": "1 i I !", "i": "l 1", "o": "0", "d": "cl", "w": "vv", "s": "5", "rn": "m", "b": "h", "f": "t", "t": "f",
    "y": "v j", "á": "a d", "é": "e", "í": "i l", "ó": "o 6", "ú": "u", "ñ": "n fi ri ii", "ü": "u ii i", "à": "a",
    "è": "e", "ì": "i", "ò": "o", "ù": "u",
}  # fmt: skip
_POSSIBLE = {
    "a": "o s e u ii á à", "o": "a c e ó ò", "e": "o a s é è", "i": "t j f r í ì", "l": "t f j", "t": "l i r",
    "r": "t i v", "n": "m h a rr ti", "u": "v a ir ti li ix ú", "h": "n k ti", "m": "n u ui nu ln", "v": "y u",
    "w": "iv v", "g": "q 9 8", "q": "g", "s": "8 S", "c": "o", "f": "l i", "fi": "h n", "fl": "il", "k": "lc",
    "in": "m", "ni": "m", "ri": "n", "li": "h u", "ll": "u n", "d": "tl", "b": "lj Ij 6", "y": "3 3v", "ly": "h",
}  # fmt: skip
# The strokes of a thin y come apart.
_LIKELY["y"] += "".join(f" {left}{right}" for left in "}j3" for right in "'-^") + " } _v \\' \\-"

MISREADINGS: defaultdict[str, list[tuple[str, str, float]]] = defaultdict(list)  # by the first character read
for cost, table in ((LIKELY, _LIKELY), (POSSIBLE, _POSSIBLE)):
    for printed, readings in table.items():
        for reading in readings.split():
            MISREADINGS[reading[0]].append((reading, printed, cost))

"""Writes MathML or Office Math (OMML) as one line that keeps its structure: `3/4`, `10^5`, `√(x+1)`."""

import re
import unicodedata

from corpus.stages.read.xml import Element

_OFFICE_MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_ATOM = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d]+|.|\([^()]*\)|\[[^\[\]]*\]")
_INVISIBLE_OPERATORS = dict.fromkeys(range(0x2061, 0x2065), " ")
_MATHEMATICAL_LETTERS = re.compile("[\U0001d400-\U0001d7ff\u210e]")
_PRIMES = "′″‴'"
_UNSHOWN_MATHML = ("annotation", "annotation-xml", "mphantom", "none", "mprescripts")


def linearise_mathml(element: Element) -> str:
    """Return the text of a `math` element, with or without a namespace."""
    return _tidy(_read_mathml(element))


def linearise_office_math(element: Element) -> str:
    """Return the text of an `m:oMath` or `m:oMathPara` element."""
    return _tidy(_read_office_math(element))


def _read_mathml(element: Element) -> str:
    name = _local_name(element)
    if name in _UNSHOWN_MATHML:
        return ""
    if name in ("mspace", "mglyph"):
        return element.get("alt", " ")
    children = list(element.iterchildren("*"))
    if not children or name in ("mi", "mn", "mo", "ms", "mtext"):
        return "".join(element.itertext())
    parts = [_read_mathml(child) for child in children]
    first, second, third = [*parts, "", ""][:3]
    match name:
        case "mfrac" if re.fullmatch(r"0+(\.0*)?[a-z]*", element.get("linethickness", "")):
            return f"{first}; {second}"
        case "mfrac":
            return _fraction(first, second)
        case "mover" | "munder" if len(second) == 1 and not second.isalnum():  # an accent, a bar or a brace
            return first + second
        case "msup" | "mover":
            return _scripts(first, "", second)
        case "msub" | "munder":
            return _scripts(first, second, "")
        case "msubsup" | "munderover":
            return _scripts(first, second, third)
        case "mmultiscripts":
            split = [*map(_local_name, children), "mprescripts"].index("mprescripts")
            before, after = parts[split + 1 :], parts[1:split]
            prefix = _scripts("", "".join(before[0::2]), "".join(before[1::2]))
            return _scripts(f"{prefix} {first}".strip(), "".join(after[0::2]), "".join(after[1::2]))
        case "msqrt":
            return _root("".join(parts), "")
        case "mroot":
            return _root(first, second)
        case "mfenced":
            separator = element.get("separators", ",").strip()[:1]
            return element.get("open", "(") + f"{separator} ".join(parts) + element.get("close", ")")
        case "mtable":
            return "; ".join(parts)
        case "mtr" | "mlabeledtr":
            return " ".join(parts)
        case "semantics" | "maction":
            return first
    return "".join(parts)


def _read_office_math(element: Element) -> str:
    name = _local_name(element)
    if name == "t":
        return element.text or ""
    if name.endswith("Pr") or name in ("del", "moveFrom"):
        return ""

    def read_all(child_name: str) -> list[str]:
        return [_read_office_math(child) for child in element.iterchildren(_OFFICE_MATH + child_name)]

    def read(child_name: str) -> str:
        return "".join(read_all(child_name))

    def option(option_name: str, default: str) -> str:
        found = element.find(f"{_OFFICE_MATH}{name}Pr/{_OFFICE_MATH}{option_name}")
        return default if found is None else found.get(f"{_OFFICE_MATH}val", "")

    match name:
        case "f" if option("type", "bar") == "noBar":
            return f"{read('num')}; {read('den')}"
        case "f":
            return _fraction(read("num"), read("den"))
        case "sSup" | "sSub" | "sSubSup":
            return _scripts(read("e"), read("sub"), read("sup"))
        case "sPre":
            return f" {_scripts('', read('sub'), read('sup'))} {read('e')}"
        case "limLow":
            return _scripts(read("e"), read("lim"), "")
        case "limUpp":
            return _scripts(read("e"), "", read("lim"))
        case "nary":
            return f"{_scripts(option('chr', '∫'), read('sub'), read('sup'))} {read('e')}"
        case "rad":
            return _root(read("e"), read("deg"))
        case "d":
            return option("begChr", "(") + option("sepChr", "|").join(read_all("e")) + option("endChr", ")")
        case "func":
            return f"{read('fName')} {read('e')}"
        case "acc":
            return read("e") + option("chr", "\u0302")
        case "phant" if option("show", "1") in ("0", "off", "false"):
            return " "
        case "m" | "eqArr" | "oMathPara":
            return "; ".join([*read_all("mr"), *read_all("e"), *read_all("oMath")])
        case "mr":
            return " ".join(read_all("e"))
    return "".join(map(_read_office_math, element.iterchildren("*")))  # One number may be split over several runs.


# Each structure ends in an invisible operator, which becomes a space unless punctuation follows.
def _fraction(numerator: str, denominator: str) -> str:
    return f"\u2062{_group(numerator)}/{_group(denominator)}\u2062"


def _scripts(base: str, subscript: str, superscript: str) -> str:
    text = _group(base) if "/" in base or "^" in base else _tidy(base)
    if subscript.strip():
        text += f"_{_group(subscript)}"
    if superscript := superscript.strip():
        text += superscript if not superscript.strip(_PRIMES) else f"^{_group(superscript)}"
    return f"{text}\u2062"


def _root(radicand: str, degree: str) -> str:
    return f"√({degree}&{_tidy(radicand)})" if degree.strip() else f"√{_group(radicand)}\u2062"


def _group(text: str) -> str:
    text = _tidy(text)
    return text if _ATOM.fullmatch(text) else f"({text})"


def _tidy(text: str) -> str:
    text = re.sub(r"(?<=[(\[=+−])[\u2061-\u2064]+|[\u2061-\u2064]+(?=[)\],.;=+−(])", "", text)
    text = _MATHEMATICAL_LETTERS.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    return " ".join(text.translate(_INVISIBLE_OPERATORS).split())


def _local_name(element: Element) -> str:
    """Return the tag without its namespace, or without its prefix if an HTML parser has kept that."""
    return str(element.tag).rpartition("}")[2].rpartition(":")[2]

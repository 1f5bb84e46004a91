"""Writes MathML or Office Math (OMML) as one line that keeps its structure: `3/4`, `10^5`, `√(x+1)`."""

import re
import unicodedata

from corpus.stages.read.xml import Element, local_name

_OFFICE_MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_ATOM = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+|.|\([^()]*\)|\[[^\[\]]*\]")
_INVISIBLE_OPERATORS = dict.fromkeys(range(0x2061, 0x2065), " ")
_MATHEMATICAL_LETTERS = re.compile("[\U0001d400-\U0001d7ff\u210e]")
_ROOT_SIGNS = {"": "√", "2": "√", "3": "∛", "4": "∜"}
_PRIMES = "′″‴'"
_UNSHOWN_MATHML = ("annotation", "annotation-xml", "mphantom", "none", "mprescripts")


def linearise_mathml(element: Element) -> str:
    """Return the text of a `math` element, with or without a namespace."""
    return _tidy(_read_mathml(element))


def linearise_office_math(element: Element) -> str:
    """Return the text of an `m:oMath` or `m:oMathPara` element."""
    return _tidy(_read_office_math(element))


def _read_mathml(element: Element) -> str:
    name = local_name(element)
    if name in _UNSHOWN_MATHML:
        return ""
    if name in ("mspace", "mglyph"):
        return str(element.get("alt", " "))
    children = list(element.iterchildren("*"))
    if not children or name in ("mi", "mn", "mo", "ms", "mtext"):
        text = "".join(element.itertext())
        if name == "ms":
            return f'"{text}"'
        if name == "mtext":
            return f"\u2062{text}\u2062"
        text = text.strip(" \t\r\n")
        return f"\u2062{text}\u2062" if len(text) > 1 and text.isalpha() else text  # a name such as sin
    parts = [_read_mathml(child) for child in children]
    first, second, third = [*parts, "", ""][:3]
    match name:
        case "mfrac" if re.fullmatch(r"0+(\.0*)?[a-z]*", element.get("linethickness", "")):
            return f"\u2062{first}; {second}\u2062"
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
            split = [*map(local_name, children), "mprescripts"].index("mprescripts")
            before, after = parts[split + 1 :], parts[1:split]
            prefix = _scripts("", "".join(before[0::2]), "".join(before[1::2]))
            text = _scripts(first, "".join(after[0::2]), "".join(after[1::2]))
            return f" {prefix}{text}" if before else text
        case "msqrt":
            return _root("".join(parts), "")
        case "mroot":
            return _root(first, second)
        case "mfenced":
            separator = element.get("separators", ",").strip()[:1]
            return "".join([element.get("open", "("), f"{separator} ".join(parts), element.get("close", ")")])
        case "mtable" | "mstack" | "mlongdiv":
            return f"\u2062{'; '.join(parts)}\u2062"
        case "mtr" | "mlabeledtr":
            return _join_cells(parts)
        case "menclose":
            return f"\u2062{''.join(parts)}\u2062"
        case "semantics" | "maction":
            return first
        case "apply":  # Content MathML names its operator with an empty element.
            return f"{first or local_name(children[0])}({', '.join(parts[1:])})"
    return (element.text or "").strip() + "".join(
        part + (child.tail or "").strip() for part, child in zip(parts, children, strict=True)
    )


def _read_office_math(element: Element) -> str:
    name = local_name(element)
    if name == "t":  # In an array of equations, an ampersand only marks where the rows align.
        is_aligned = next(element.iterancestors(f"{_OFFICE_MATH}eqArr"), None) is not None
        return (element.text or "").replace("&", "") if is_aligned else element.text or ""
    if name in ("br", "tab"):
        return " "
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
            return f"\u2062{read('num')}; {read('den')}\u2062"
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
            return f"\u2062{read('fName')}\u2062{read('e')}"
        case "acc":
            return read("e") + option("chr", "\u0302")
        case "phant" if option("show", "1") in ("0", "off", "false"):
            return " "
        case "m" | "eqArr" | "oMathPara":
            return "; ".join([*read_all("mr"), *read_all("e"), *read_all("oMath")])
        case "mr":
            return _join_cells(read_all("e"))
    return "".join(map(_read_office_math, element.iterchildren("*")))  # One number may be split over several runs.


# Each structure ends in an invisible operator, which becomes a space unless punctuation follows.
def _fraction(numerator: str, denominator: str) -> str:
    return f"\u2062{_group(numerator)}/{_group(denominator)}\u2062"


def _scripts(base: str, subscript: str, superscript: str) -> str:
    text = _group(base) if re.search("[/^+−=-]", base) else _tidy(base)
    if base.startswith("\u2062") or text[:1].isdigit():  # The base must not join a number or a name before it.
        text = f"\u2062{text}"
    if subscript.strip():
        text += f"_{_group(subscript)}"
    if superscript := superscript.strip():
        text += superscript if not superscript.strip(_PRIMES) else f"^{_group(superscript)}"
    return f"{text}\u2062"


def _root(radicand: str, degree: str) -> str:
    if (degree := _tidy(degree)) in _ROOT_SIGNS:
        return f"{_ROOT_SIGNS[degree]}{_group(radicand)}\u2062"
    return f"\u2062{_group(radicand)}^(1/{_group(degree)})\u2062"


def _join_cells(cells: list[str]) -> str:
    """Join a row of a matrix. A comma keeps two numbers from being read as one number with a space."""
    return re.sub(r"(?<=\d)\t(?=[\d−-])", ", ", "\t".join(map(_tidy, cells)))


def _group(text: str) -> str:
    text = _tidy(text)
    return text if not text or _ATOM.fullmatch(text) else f"({text})"


def _tidy(text: str) -> str:
    text = re.sub(r"(?<=[(\[=+−×·-])[\u2061-\u2064]+|[\u2061-\u2064]++(?![.,]\d)(?=[)\],.;=+−×·(-])", "", text)
    text = _MATHEMATICAL_LETTERS.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    return " ".join(text.translate(_INVISIBLE_OPERATORS).split())

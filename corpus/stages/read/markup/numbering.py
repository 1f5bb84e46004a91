"""Counts the items of multi-level lists and formats their numbers. Number formats have the names that Word uses."""

import functools
import re
import tomllib
from collections.abc import Mapping
from importlib.resources import files
from typing import NamedTuple

from corpus.stages.read.markup.roles import format_numeral

MAX_REPEATS = 30  # A number that would repeat its letter more often is written in digits.
_LATIN_STYLES = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}
_RUSSIAN, _GREEK = "абвгдежзиклмнопрстуфхцчшщыэюя", "αβγδεζηθικλμνξοπρστυφχψω"
_AIUEO = "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヲン"
_IROHA = "イロハニホヘトチリヌルヲワカヨタレソツネナラムウヰノオクヤマケフコエテアサキユメミシヱヒモセスン"
_ALPHABETS = {
    "russianLower": _RUSSIAN, "russianUpper": _RUSSIAN.upper(), "greekLower": _GREEK, "greekUpper": _GREEK.upper(),
    "chicago": "*†‡§", "hebrew2": "אבגדהוזחטיכלמנסעפצקרשת", "arabicAlpha": "أبتثجحخدذرزسشصضطظعغفقكلمنهوي",
    "arabicAbjad": "أبجدهوزحطيكلمنسعفصقرشتثخذضظغ", "ganada": "가나다라마바사아자차카타파하",
    "chosung": "ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ",
    **dict.fromkeys(("aiueo", "aiueoFullWidth"), _AIUEO), **dict.fromkeys(("iroha", "irohaFullWidth"), _IROHA),
}  # fmt: skip
_SERIES = {
    **dict.fromkeys(("decimalEnclosedCircle", "decimalEnclosedCircleChinese"), "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳"),
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸", "ideographZodiac": "子丑寅卯辰巳午未申酉戌亥",
    "hebrew1": "אבגדהוזחטי", "ideographLegalTraditional": "壹貳參肆伍陸柒捌玖拾",
    "chineseLegalSimplified": "壹贰叁肆伍陆柒捌玖拾",
}  # fmt: skip
_IDEOGRAPH_DIGITS = "〇一二三四五六七八九"
_DIGITS = {
    "ideographDigital": _IDEOGRAPH_DIGITS, "thaiNumbers": "๐๑๒๓๔๕๖๗๘๙", "hindiNumbers": "०१२३४५६७८९",
    **dict.fromkeys(("decimalFullWidth", "decimalFullWidth2"), "０１２３４５６７８９"),
}  # fmt: skip
_TEMPLATES = {
    "decimalZero": "{:02}", "decimalZero3": "{:03}", "decimalZero4": "{:04}", "hex": "{:X}", "numberInDash": "- {} -",
    "decimalEnclosedParen": "({})", "decimalEnclosedFullstop": "{}.", "none": "", "bullet": "",
}  # fmt: skip
_FORMATS_BY_EXAMPLE = {style: name for name, style in _LATIN_STYLES.items()} | {
    "": "none", "01": "decimalZero", "001": "decimalZero3", "0001": "decimalZero4", "1st": "ordinal",
    "One": "cardinalText", "First": "ordinalText", "一": "chineseCounting", "１": "decimalFullWidth",
}  # fmt: skip
_FORMATS_BY_EXAMPLE |= {signs[0]: name for name, signs in (_SERIES | _ALPHABETS).items()}
_PLACEHOLDER = re.compile(r"%(10|[1-9])")
_CHECK_MARKS = frozenset("☐☑☒✗✘")


class ListLevel(NamedTuple):
    number_format: str = "bullet"
    pattern: str = ""  # the label, in which %1 stands for the number of the first level, and so on
    start: int = 1
    is_legal: bool = False  # The label shows the numbers of all levels in digits.
    restart_after: int | None = None  # Only this many outer levels restart the count. None stands for all of them.
    language: str = "en"


class ListCounter:
    """Holds the current number of each level of one list. Depths start at 0."""

    def __init__(self) -> None:
        self._counts: dict[int, int] = {}

    def next_label(self, levels: Mapping[int, ListLevel], depth: int, start: int | None = None) -> str:
        """Count an item and return its label. `start` gives the item a number of its own."""
        counts, level = self._counts, levels.get(depth, ListLevel())
        counts[depth] = counts.get(depth, level.start - 1) + 1 if start is None else start
        for other, other_level in levels.items():
            if other < depth:  # A level that was skipped counts as having had its first item.
                counts.setdefault(other, other_level.start)
            elif other > depth and (other_level.restart_after is None or depth < other_level.restart_after):
                counts.pop(other, None)
        if level.number_format == "bullet":
            return bullet_label(level.pattern)

        def format_placeholder(match: re.Match[str]) -> str:
            shown = levels.get(index := int(match[1]) - 1, ListLevel())
            is_forced = level.is_legal and shown.number_format != "decimalZero"
            number_format = "decimal" if is_forced else shown.number_format
            return format_number(counts.get(index, shown.start), number_format, shown.language)

        return _PLACEHOLDER.sub(format_placeholder, level.pattern).strip()


def bullet_label(bullet: str) -> str:
    """Return the label of an item with this bullet. Only a check box or a word says something, so others give ""."""
    return bullet if bullet in _CHECK_MARKS or sum(map(str.isalnum, bullet)) > 1 else ""


def find_format(example: str) -> str:
    """Return the name of a format that is given by its first numbers, such as "a" or "001, 002, 003, ..."."""
    return _FORMATS_BY_EXAMPLE.get(example.partition(",")[0], "decimal")


def format_number(number: int, number_format: str, language: str = "en") -> str:
    """Format a list number. It is written in digits if the format is unknown or cannot express it."""
    if number_format in _TEMPLATES:
        return _TEMPLATES[number_format].format(number)
    if number_format in _DIGITS:
        return str(number).translate(str.maketrans("0123456789", _DIGITS[number_format]))
    if (letters := _ALPHABETS.get(number_format)) and 0 < number <= MAX_REPEATS * len(letters):
        repeats, index = divmod(number - 1, len(letters))
        return letters[index] * (repeats + 1)
    if 0 < number <= len(series := _SERIES.get(number_format, "")):
        return series[number - 1]
    if number_format.startswith(("chineseCounting", "japaneseCounting", "taiwaneseCounting")) and 0 < number < 100:
        tens, ones = (_IDEOGRAPH_DIGITS[digit] for digit in divmod(number, 10))
        return f"{tens}十{ones}".removeprefix("〇十").removeprefix("一" if number > 9 else "").removesuffix("〇")
    if number_format in ("ordinal", "ordinalText", "cardinalText"):
        return _spell_number(number, number_format, language)
    return format_numeral(number, _LATIN_STYLES.get(number_format, "1"))


def _spell_number(number: int, number_format: str, language: str) -> str:
    words = _load_words().get(language[:2].lower(), {})
    names = words.get({"cardinalText": "cardinals", "ordinalText": "ordinals"}.get(number_format, ""), [])
    if 0 < number <= len(names):
        return names[number - 1].capitalize()
    if number_format == "cardinalText":
        return str(number)
    endings = words.get("endings", ["."])
    is_teen = number // 10 % 10 == 1
    return f"{number}{endings[-1 if is_teen else min(number % 10, len(endings) - 1)]}"


@functools.cache
def _load_words() -> dict[str, dict[str, list[str]]]:
    tables = tomllib.loads((files("corpus.words") / "multilingual" / "list_numbers.toml").read_text("utf-8"))
    return {
        language: {key: re.split(r",\s*", words) for key, words in table.items()} for language, table in tables.items()
    }

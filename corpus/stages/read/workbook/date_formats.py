"""Displays a date, a time or a duration with the codes of a spreadsheet's format, such as `d mmm yyyy`."""

import datetime as dt
import locale
import re
from collections.abc import Callable, Sequence
from functools import cache, lru_cache

Moment = dt.date | dt.time | dt.timedelta
CACHED_DATES = 4000  # for each format; a sheet has the same days many times
_EPOCH = dt.datetime(1899, 12, 30)
_LOCALE_ID = re.compile(r"\[\$[^-\]]*-[0-9A-Fa-f]*?([0-9A-Fa-f]{1,4})\]")
_ELAPSED_SECONDS = {"h": 3600, "m": 60, "s": 1}
_ELAPSED = re.compile(r"\[(?:h+|m+|s+)\]")
_FIELDS = {"y": "year", "e": "year", "m": "month", "d": "day", "h": "hour", "n": "minute", "s": "second"}


def is_date_code(token: str) -> bool:
    return token[0] in "ymdhs" or token in ("e", "am/pm", "a/p") or bool(_ELAPSED.fullmatch(token))


def compile_date_format(tokens: Sequence[str], to_literal: Callable[[str], str]) -> Callable[[Moment], str]:
    codes = [(index, token.strip("[]")[0]) for index, token in enumerate(tokens) if is_date_code(token)]
    letters = " " + "".join(letter for _, letter in codes) + " "
    tokens = list(tokens)
    for place, (index, _) in enumerate(codes, 1):  # An m means minutes after hours or before seconds.
        if tokens[index] in ("m", "mm") and (letters[place - 1] == "h" or letters[place + 1] == "s"):
            tokens[index] = "n" * len(tokens[index])
    locale_id = next((int(found[1], 16) for token in tokens if (found := _LOCALE_ID.fullmatch(token))), 0)
    language = locale.windows_locale.get(locale_id, "en").partition("_")[0]
    parts = [_compile_part(token, language, "a" in letters, to_literal) for token in tokens]
    step = 10 ** max(6 - tokens.count("0"), 0)  # microseconds

    @lru_cache(maxsize=CACHED_DATES)
    def display(value: Moment) -> str:
        if isinstance(value, dt.timedelta):
            moment = _EPOCH + abs(value)
        elif isinstance(value, dt.time):
            moment = dt.datetime.combine(_EPOCH, value)
        else:
            moment = value if isinstance(value, dt.datetime) else dt.datetime(value.year, value.month, value.day)
        if moment.microsecond and moment.year < dt.MAXYEAR:
            moment += dt.timedelta(microseconds=step // 2)
        text = "".join([part(moment) for part in parts])
        if "\0" in text:
            text = text.replace("\0" * text.count("\0"), f"{moment.microsecond:06}"[: text.count("\0")])
        return f"-{text}" if isinstance(value, dt.timedelta) and value.days < 0 else text

    return display


def _compile_part(
    token: str, language: str, has_half_days: bool, to_literal: Callable[[str], str]
) -> Callable[[dt.datetime], str]:
    letter, width = token[0], len(token)
    if token in ("am/pm", "a/p"):
        return lambda moment: token.upper().split("/")[moment.hour >= 12]
    if _ELAPSED.fullmatch(token):
        return lambda moment: f"{int((moment - _EPOCH).total_seconds()) // _ELAPSED_SECONDS[token[1]]:0{width - 2}}"
    if letter not in _FIELDS:
        literal = "\0" if token == "0" else to_literal(token)  # A zero stands for a decimal of the seconds.
        return lambda _: literal
    if letter in "md" and width > 2:
        names = _load_names(letter, min(width, 5 if letter == "m" else 4), language)
        return lambda moment: names[moment.month if letter == "m" else moment.weekday()]
    if letter == "y" and width <= 2:
        return lambda moment: f"{moment.year % 100:02}"
    width, name = min(width, 2), _FIELDS[letter]
    if letter == "h" and has_half_days:
        return lambda moment: str(moment.hour % 12 or 12).zfill(width)
    return lambda moment: str(getattr(moment, name)).zfill(width)


@cache
def _load_names(letter: str, length: int, language: str) -> dict[int, str]:
    from babel import dates, localedata

    get_names = dates.get_month_names if letter == "m" else dates.get_day_names
    language = language if localedata.exists(language) else "en"
    return dict(get_names("abbreviated" if length == 3 else "wide" if length == 4 else "narrow", locale=language))

"""Has PP-OCR read what Tesseract doubts or has missed, and keeps the better reading of each word.

PP-OCR makes fewer mistakes on faint, broken and unusual print, but is five times slower. Coordinates are in pixels, on
the page without its skew.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from corpus.model.geometry import boxes_overlap
from corpus.stages.ocr.preprocess import OcrImage
from corpus.stages.ocr.scan import MIN_SURE_WORD, BoundingBox, OcrLine, OcrWord, mean_confidence
from corpus.words.frequencies import has_only_common_words

# Tesseract's data for the languages whose letters `ppocr` knows.
WESTERN_DATA = frozenset({"cat", "dan", "deu", "eng", "fra", "ita", "lat", "nld", "por", "spa", "swe"})
MAX_CLEAN_DOUBT_SHARE = 0.05  # of a page's words; on a cleaner page only numbers and other codes are read again
MAX_HARD_LINE_CONFIDENCE = 0.6  # The words of such a line are read again even on a clean page.
# On a hard page, Tesseract has less confidence or leaves more letters unread, so its lines cannot be trusted either.
MAX_HARD_CONFIDENCE, MIN_HARD_UNREAD_SHARE = 0.8, 0.03
DETECTION_LETTER_HEIGHT = 9  # pixels; lines are found in an image that is scaled to letters of this height
MAX_DETECTION_PIXELS = 2_000_000
LINE_HEIGHT_PER_BOX, BASELINE_PER_BOX = 0.75, 0.72  # a line's height and baseline, as shares of its box's height
PIXELS_PER_LINE_HEIGHT = 36  # the width to which a square of a line's box is scaled
MAX_PIXELS_PER_PAGE = 40_000  # the total width of what is read again; this bounds the time at about 50 full lines
MAX_UNREAD_GAP = 1.0  # heights of a line's box; a wider gap may hold a word that Tesseract has missed
MAX_MISSED_PHRASES = 12  # per page
PHRASE_MARGIN = 0.3  # heights of a phrase
MIN_MISSED_CONFIDENCE = 0.85  # It is high, because most of what is in no line is dirt or a part of a picture.
MIN_NEW_CONFIDENCE = 0.5  # of a word that only PP-OCR has found
SECOND_READER_BONUS = 0.2  # At the same confidence, PP-OCR is right more often than Tesseract.
COMMON_WORD_BONUS = 0.6
AGREED_CONFIDENCE = 0.95  # of a word that both read alike
DISSENT_WEIGHT = 0.3  # The confidence in a word is lower by this share of the confidence in another reading of it.
_ABBREVIATION = re.compile(r"(?:[A-Z]\./?){2,}[,;:]?")  # Tesseract often reads its "I." as "L".
_SIGNS_BEFORE_SPACE = ",;:/°ºª"


class _Span(NamedTuple):
    """A part of a line to read again, and the words that Tesseract has found in it."""

    line: int
    box: BoundingBox
    words: list[OcrWord]

    @property
    def width(self) -> int:
        return round(PIXELS_PER_LINE_HEIGHT * (self.box[2] - self.box[0]) / (self.box[3] - self.box[1]))


def read_again(page: OcrImage, lines: list[OcrLine], language: str | None) -> list[OcrLine]:
    """Return the lines of a page, improved."""
    printed = [line for line in lines if not line.is_stamp]
    words = [word for line in printed for word in line.words]
    is_hard = mean_confidence(words) < MAX_HARD_CONFIDENCE or page.measure_unread_share(lines) > MIN_HARD_UNREAD_SHARE
    if is_hard and len(page.ink.letters):
        printed, spans = _find_lines_again(page, printed)
    else:
        is_clean = sum(word.is_doubtful for word in words) < MAX_CLEAN_DOUBT_SHARE * len(words)
        spans = [span for index, line in enumerate(printed) for span in _iter_doubtful_spans(index, line, is_clean)]
    budget = MAX_PIXELS_PER_PAGE
    for span in sorted(spans, key=lambda span: mean_confidence(span.words)):
        if span.width <= budget:
            from corpus.stages.ocr import ppocr

            budget -= span.width
            merged = _merge(span.words, ppocr.read_line(page.crop_straight(span.box), span.box, span.width), language)
            line_words = printed[span.line].words
            line_words[:] = sorted([word for word in line_words if word not in span.words] + merged, key=_left)
    lines = [line for line in printed if line.words] + [line for line in lines if line.is_stamp]
    return lines + list(_read_missed_phrases(page, lines))


def _read_missed_phrases(page: OcrImage, lines: Sequence[OcrLine]) -> Iterator[OcrLine]:
    """Yield the phrases that are in no line, such as a page number or the text of a lone cell."""
    boxes = sorted(page.find_unread_phrases(lines), key=lambda box: box[0] - box[2])
    read_boxes = [word.box for line in lines for word in line.words]
    for left, top, right, bottom in boxes[:MAX_MISSED_PHRASES]:
        from corpus.stages.ocr import ppocr

        margin = PHRASE_MARGIN * (bottom - top)
        span = _Span(0, (left - 2 * margin, top - margin, right + 2 * margin, bottom + margin), [])
        words = ppocr.read_line(page.crop_straight(span.box), span.box, span.width)
        words = [word for word in words if not any(boxes_overlap(word.box, box, -margin) for box in read_boxes)]
        if mean_confidence(words) >= MIN_MISSED_CONFIDENCE and any(len(word.text) > 1 for word in words):
            nearest = min(lines, key=lambda line: abs(line.baseline - bottom), default=None)
            if nearest and abs(nearest.baseline - bottom) < (bottom - top) / 2:
                yield OcrLine(words, nearest.baseline, nearest.height)
            else:
                yield OcrLine(words, bottom, bottom - top + margin)


def _iter_doubtful_spans(index: int, line: OcrLine, only_codes: bool) -> Iterator[_Span]:
    """Yield each run of doubtful words. One reliable word does not end a run, and a wide gap does."""
    runs: list[list[int]] = []
    only_codes &= mean_confidence(line.words) >= MAX_HARD_LINE_CONFIDENCE
    for position, word in enumerate(line.words):
        if word.is_doubtful and (word.is_code or not only_codes):
            if (
                runs
                and position - runs[-1][1] <= 1
                and _left(word) - line.words[runs[-1][1] - 1].box[2] < 3 * line.height
            ):
                runs[-1][1] = position + 1
            else:
                runs.append([position, position + 1])
    height = line.height / LINE_HEIGHT_PER_BOX
    for start, end in runs:
        words = line.words[start:end]
        left, right = words[0].box[0] - height / 4, words[-1].box[2] + height / 4
        if start:
            left = min(max(left, line.words[start - 1].box[2] + 1), words[0].box[0])
        if end < len(line.words):
            right = max(min(right, line.words[end].box[0] - 1), words[-1].box[2])
        top = line.baseline - BASELINE_PER_BOX * height
        yield _Span(index, (left, top, right, top + height), words)


def _find_lines_again(page: OcrImage, lines: Sequence[OcrLine]) -> tuple[list[OcrLine], list[_Span]]:
    """Return the lines that PP-OCR finds, with Tesseract's words in them, and those of them that must be read."""
    from corpus.stages.ocr import ppocr

    width, height = page.image.size
    scale = min(DETECTION_LETTER_HEIGHT / page.ink.letter_height, (MAX_DETECTION_PIXELS / width / height) ** 0.5)
    small = page.crop_straight((0, 0, width, height)).resize((round(width * scale) or 1, round(height * scale) or 1))
    boxes = [(a / scale, b / scale, c / scale, d / scale) for a, b, c, d in ppocr.find_lines(small)]
    found = [
        OcrLine([], top + BASELINE_PER_BOX * (bottom - top), LINE_HEIGHT_PER_BOX * (bottom - top))
        for _, top, _, bottom in boxes
    ]
    for line in lines:
        outside = []
        for word in line.words:
            overlaps = [_overlap(word.box, box, 0) * _overlap(word.box, box, 1) for box in boxes]
            if max(overlaps, default=0) > 0.4 * (word.box[2] - word.box[0]) * (word.box[3] - word.box[1]):
                index = overlaps.index(max(overlaps))
                found[index].words.append(word)
                if not word.is_doubtful and line.height < 1.5 * found[index].height:
                    found[index] = line._replace(words=found[index].words)  # Tesseract measures more exactly.
            elif not word.is_doubtful:
                outside.append(word)
        found.append(line._replace(words=outside))
    spans = []
    for index, (box, line) in enumerate(zip(boxes, found, strict=False)):
        line.words.sort(key=_left)
        edges = [box[0], *(side for word in line.words for side in word.box[::2]), box[2]]
        gap = max(right - left for left, right in zip(edges[::2], edges[1::2], strict=True))
        if not line.words or gap > MAX_UNREAD_GAP * (box[3] - box[1]) or any(word.is_doubtful for word in line.words):
            spans.append(_Span(index, box, line.words.copy()))
    return found, spans


def _merge(first: list[OcrWord], second: list[OcrWord], language: str | None) -> list[OcrWord]:
    """Return the better of two readings of a line, for each group of words that overlap."""
    groups: list[tuple[list[OcrWord], list[OcrWord]]] = []
    for word in sorted(first + second, key=_left):
        reader = 0 if word in first else 1
        if not groups or not any(_is_same_place(word, other) for other in groups[-1][1 - reader]):
            groups.append(([], []))
        groups[-1][reader].append(word)
    return [word for group in groups for word in _choose(*group, language)]


def _choose(first: list[OcrWord], second: list[OcrWord], language: str | None) -> list[OcrWord]:
    if not second:
        return [word for word in first if word.confidence >= MIN_SURE_WORD]
    if not first:
        return [word for word in second if word.confidence >= MIN_NEW_CONFIDENCE]
    if [word.text for word in first] == [word.text for word in second]:
        return [word._replace(confidence=max(word.confidence, AGREED_CONFIDENCE)) for word in first]

    def score(words: list[OcrWord]) -> float:
        text, has_code = " ".join(word.text for word in words), any(word.is_code for word in words)
        is_common = bool(_ABBREVIATION.fullmatch(text)) if has_code else has_only_common_words(text, language)
        return min(word.confidence for word in words) + COMMON_WORD_BONUS * is_common

    if len(first) > len(second) == 1:
        second = _restore_spaces(second[0], first)
    elif len(first) == len(second) == 1:
        second = [second[0]._replace(box=first[0].box)]  # Tesseract's box is more exact.
    chosen, rejected = (second, first) if score(second) + SECOND_READER_BONUS > score(first) else (first, second)
    if "".join(word.text for word in first) == "".join(word.text for word in second):
        return chosen
    max_confidence = 1 - DISSENT_WEIGHT * min(word.confidence for word in rejected)
    return [word._replace(confidence=min(word.confidence, max_confidence)) for word in chosen]


def _restore_spaces(word: OcrWord, parts: list[OcrWord]) -> list[OcrWord]:
    """Split a word of PP-OCR where Tesseract has a space after a sign, as in "nº 4, 7". PP-OCR often loses those."""
    ends = list(accumulate(len(part.text) for part in parts))
    if ends[-1] != len(word.text) or any(word.text[end - 1] not in _SIGNS_BEFORE_SPACE for end in ends[:-1]):
        return [word]
    return [
        OcrWord(word.text[end - len(part.text) : end], part.box, word.confidence)
        for part, end in zip(parts, ends, strict=True)
    ]


def _is_same_place(word: OcrWord, other: OcrWord) -> bool:
    return _overlap(word.box, other.box, 0) > 0.4 * min(word.box[2] - word.box[0], other.box[2] - other.box[0])


def _overlap(box: BoundingBox, other: BoundingBox, axis: int) -> float:
    return max(min(box[axis + 2], other[axis + 2]) - max(box[axis], other[axis]), 0)


def _left(word: OcrWord) -> float:
    return word.box[0]

"""The stage that corrects the words that OCR misread, and records each change.

correction   processes one document
lexicon      how likely a word is in the language, in this document, and next to its neighbours
confusions   the characters that OCR confuses
search       finds the words that a token may have been
"""

from corpus.model.document import Document
from corpus.stages.base import Context, Stage, Switch


class CorrectSpelling(Stage):
    name = "correct"
    fills = ("corrections",)
    switch = Switch("correct.text", off="none")

    def process(self, document: Document, context: Context) -> None:
        all_text = self.config.correct.text == "all"
        # A document that comes from an earlier dataset may have been corrected already.
        if not document.corrections and (all_text or any(block.ocr for block in document.blocks)):
            with context.timer.loading():
                from corpus.stages.correct.correction import correct

            correct(document, all_text, context.timer)

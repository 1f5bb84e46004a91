"""The words with which documents mark their parts, in the languages that are most often met."""

import re

_TABLES = "table|tab|tabla|tabella|tabela|tabelle|tableau|cuadro|quadro|prospetto"
_FIGURES = "figure|fig|figura|abbildung|abb|chart|graph|gráfico|grafico|diagram|map|photo|image|imagen|immagine|plate"
_LABEL = r"\.? ?(?:[A-Z]{1,3}[-.]?)?(?:\d+(?:[.\-–]\d+)*[a-z]?\b|[IVX]+\b)"
_NOT_A_SENTENCE = r"(?![.\-–]\d|[,)]| (?:and|to|y|e)\b| [a-z])"  # "Table 2 shows"

CAPTION = re.compile(rf"(?i:(?P<table>{_TABLES})|{_FIGURES}|exhibit|listing)(?:{_LABEL}{_NOT_A_SENTENCE}|:)")
SOURCE_NOTE = re.compile(r"(?i)(?:sources?|notes?|fuentes?|notas?|fonte|quelle)\s*[:.]")
CONTINUED = re.compile(r"(?i)\b(?:continued|cont'd|cont\.|continuación|continuação|continua|segue)")
DIVISION = re.compile(
    r"(?i:part|chapter|article|section|item|annex|appendix|schedule|exhibit|note|título|capítulo|sección|artículo|anexo"
    r"|parte|titolo|capo|capitolo|sezione|articolo|allegato|art\.) (?:\d+[A-Za-z]?|[IVXLC]+|[A-Z])\b"
)

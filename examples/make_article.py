"""Generates biblioteche.pdf: an Italian article in two columns, with running heads and an English abstract."""

from pathlib import Path

from reportlab.lib.pagesizes import A5
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import BaseDocTemplate, Frame, FrameBreak, NextPageTemplate, PageTemplate, Paragraph

TITLE = "Le biblioteche di montagna"
ABSTRACT = (
    "Small libraries in the Alps lend more books for each inhabitant than the great libraries of Milan and "
    "Turin. This invented article asks why, and shows how Corpus reads a page that has two columns."
)
PARAGRAPHS = [
    "Nei paesi di montagna la biblioteca è spesso l'unico luogo pubblico che resta aperto durante l'inverno. "
    "Chi entra per restituire un romanzo si ferma a leggere il giornale, chiede notizie di un vicino e "
    "finisce per portare a casa un altro libro. I registri dei prestiti raccontano questa abitudine meglio "
    "di qualunque questionario.",
    "Abbiamo esaminato i registri di dodici comuni del Piemonte e della Valle d'Aosta. Ogni abitante prende "
    "in prestito in media sette libri all'anno, mentre a Torino la media non arriva a due. La differenza è "
    "ancora più grande tra i bambini, che vanno in biblioteca con la scuola almeno una volta al mese.",
    "Le ragioni sono diverse. La libreria più vicina si trova quasi sempre a mezz'ora di automobile, e la "
    "connessione alla rete è rimasta lenta fino a pochi anni fa. Soprattutto, i bibliotecari conoscono i "
    "lettori uno per uno e sanno quale titolo consigliare a ciascuno di loro.",
    "Non mancano le difficoltà. Molte sedi dipendono dal lavoro di volontari anziani, e il bilancio per gli "
    "acquisti supera di rado i mille euro. Il prestito tra biblioteche, affidato agli autobus di linea, "
    "permette però di offrire un catalogo comune di oltre centomila volumi.",
    "Alcuni comuni hanno provato ad aprire anche la sera. Dopo un anno i prestiti erano cresciuti di un "
    "quinto, e tra i nuovi iscritti c'erano molti giovani che lavorano a valle e tornano a casa soltanto "
    "all'ora di cena. La spesa per il riscaldamento è stata coperta dalla Regione.",
    "L'esperienza di questi paesi suggerisce che la vicinanza conta più della grandezza. Una stanza calda, "
    "un orario sicuro e una persona che ascolta bastano a fare di una raccolta modesta un servizio di cui "
    "nessuno vuole più fare a meno.",
]
WIDTH, HEIGHT = A5
MARGIN, COLUMN_WIDTH = 45, 155


def draw_running_head(canvas, document):
    canvas.setFont("Times-Italic", 8)
    canvas.drawString(MARGIN, HEIGHT - 30, "Quaderni di esempio")
    canvas.drawCentredString(WIDTH / 2, 25, str(document.page))


def make_columns(top):
    return [
        Frame(left, MARGIN, COLUMN_WIDTH, top - MARGIN, 0, 0, 0, 0) for left in (MARGIN, WIDTH - MARGIN - COLUMN_WIDTH)
    ]


body_style = ParagraphStyle("body", fontName="Times-Roman", fontSize=11, leading=14, alignment=4, firstLineIndent=12)
title_frame = Frame(MARGIN, HEIGHT - 170, WIDTH - 2 * MARGIN, 120, 0, 0, 0, 0)
page_templates = [
    PageTemplate("first", [title_frame, *make_columns(HEIGHT - 180)], draw_running_head),
    PageTemplate("later", make_columns(HEIGHT - 50), draw_running_head),
]
article = BaseDocTemplate(
    str(Path(__file__).parent / "documents" / "biblioteche.pdf"),
    pagesize=A5,
    pageTemplates=page_templates,
    title=TITLE,
    invariant=True,
)
article.build(
    [
        Paragraph(TITLE, ParagraphStyle("title", fontName="Times-Bold", fontSize=18, leading=40, alignment=1)),
        Paragraph(ABSTRACT, ParagraphStyle("abstract", fontName="Times-Italic", fontSize=10, leading=13)),
        NextPageTemplate("later"),
        FrameBreak(),
        *(Paragraph(text, body_style) for text in PARAGRAPHS),
    ]
)

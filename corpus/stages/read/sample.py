"""Two small PDFs. One loads the kernels that every page needs, and the other makes all kernels compile."""

_TEMPLATE = b"""%%PDF-1.4
1 0 obj <</Type /Catalog /Pages 2 0 R>> endobj
2 0 obj <</Type /Pages /Kids [3 0 R] /Count 1>> endobj
3 0 obj <</Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Contents 4 0 R
/Resources <</Font <<%s>> >> >> endobj
4 0 obj <</Length %d>> stream
%s
endstream endobj
trailer <</Root 1 0 R>>
%%%%EOF"""
_HELVETICA = b"/F <</Type /Font /Subtype /Type1 /BaseFont /Helvetica>> "
_TEXT = b"BT /F 12 Tf 50 600 Td (This is a sample.) Tj ET"
_TABLE = b"""BT /F 10 Tf 15 TL 50 500 Td (Item) Tj (Nails) ' (Bolts) ' (Total) '
150 45 Td (2021) Tj (10) ' (20) ' (30) ' 100 45 Td (2020) Tj (15) ' (25) ' (40) ' ET"""
_GRID = b"45 451 300 60 re 45 481 300 15 re 45 466 300 15 re 190 451 100 60 re S"
_CHART = b"""50 200 m 80 300 120 220 150 280 c S 50 200 m 150 290 l S 50 210 m 150 260 l S 50 220 m 150 240 l S
BT /F 7 Tf 60 190 Td (1) Tj 40 0 Td (2) Tj 40 0 Td (3) Tj ET"""
_COVERED = b"BT /F 12 Tf 50 650 Td (It is secret.) Tj ET 40 645 100 18 re f"
_TABLE_WITHOUT_RULES = b"q 1 0 0 1 0 -110 cm BT /F 10 Tf 215 514 Td (Year ended 30 June) Tj ET %s Q" % _TABLE
_EVERYTHING = b"\n".join([_COVERED, _TEXT, _TABLE, _GRID, _TABLE_WITHOUT_RULES, _CHART])


def make_pdf(content: bytes, fonts: bytes = _HELVETICA) -> bytes:
    """Return a PDF of one page. `fonts` are the entries of its font dictionary."""
    return _TEMPLATE % (fonts, len(content), content)


SAMPLE_PDF = make_pdf(_TEXT)
VARIED_SAMPLE_PDF = make_pdf(_EVERYTHING)

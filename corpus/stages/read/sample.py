"""A minimal PDF that makes every kernel compile or load."""

SAMPLE_PDF = b"""%PDF-1.4
1 0 obj <</Type /Catalog /Pages 2 0 R>> endobj
2 0 obj <</Type /Pages /Kids [3 0 R] /Count 1>> endobj
3 0 obj <</Type /Page /Parent 2 0 R /MediaBox [0 0 400 400] /Contents 4 0 R
/Resources <</Font <</F <</Type /Font /Subtype /Type1 /BaseFont /Helvetica>> >> >> >> endobj
4 0 obj <</Length 47>> stream
BT /F 12 Tf 50 200 Td (This is a sample.) Tj ET
endstream endobj
trailer <</Root 1 0 R>>
%%EOF"""

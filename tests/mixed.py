"""A small set of documents with every kind of content, including text that an export could mistake for markup."""

from html import escape

from tests.support import EXAMPLES, GERMAN, ROOT, Sheet

MARKUP = [
    "=SUM(A1:A9) is what the clerk typed into the cell.",
    '<script>window.broken = 1</script> <img src=x onerror="window.broken = 1"> &amp; ]]> stay text.',
    "# not a heading, *not* _stress_, [no](link), `no code`, a | bar and a \\ slash {",
    "1. is no list",
    "- nor is this, @home",
]
REPORT = f"""<!doctype html><h1>Annual report</h1><h2>Results</h2>
<p>Acme Limited sold its London factory for $1.1b on 12 March 2023. The board thanked the staff.</p>
<table><tr><th rowspan=2></th><th>2023</th><th>2022</th></tr><tr><th>£'000</th><th>£'000</th></tr>
<tr><td>Revenue</td><td>37,507</td><td>30,100</td></tr><tr><td>Loss</td><td>(8)</td><td>(12)</td></tr></table>
<ul><li>First<ul><li>Inner</li></ul></li><li>Second</li></ul><pre>a = ```b```\n  c &lt; d</pre>
{"".join(f"<p>{escape(text)}</p>" for text in MARKUP)}<p>{GERMAN} {GERMAN}</p>"""
ARTICLE = """# Harbours of the north

## Introduction

Few harbours were built of stone (Smith 2004), and fewer still survive (Rossi 1999).

## References

Smith, J. K. (2004). Stone & timber: 100% of the quays. Journal of Ports, 12(3), 45-67.

Rossi, M. (1999). I porti di Roma. Bari: Laterza.
"""


def mixed_documents():
    sheet = Sheet().text(50, 80, "Ferries", size=20).text(50, 130, "Introduction", font="Helvetica-Bold", size=14)
    sheet.text(50, 160, "The first page speaks of the harbour.").page()
    sheet.text(50, 400, "On the second page the ferries were sold to Acme Limited for $40 million.")
    return {
        "acme/reports/report.html": REPORT.encode(),
        "acme/reports/report.txt": (EXAMPLES / "harbour-report.txt").read_bytes(),
        "acme/news/biblioteche.pdf": (EXAMPLES / "biblioteche.pdf").read_bytes(),
        "article.md": ARTICLE.encode(),
        "developer.txt": (ROOT / "tests" / "fields" / "deeds" / "developer.txt").read_bytes(),
        "ferries <b>.pdf": sheet.pdf(),
        "broken.pdf": b"%PDF-1.4 and no more",
    }

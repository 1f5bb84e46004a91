"""Builds small reports. A line with | is a row of a table, and a line that starts with # is a heading."""

from html import escape
from itertools import groupby

from tests.support import structure_of

INCOME = """
# Acme Tools, Inc. Consolidated Statements of Operations
(In millions, except per share amounts)
| Year ended December 31, 2023 | Year ended December 31, 2022
Net sales | $ 1,200 | $ 1,100
Cost of sales | 700 | 650
Gross profit | 500 | 450
Selling expenses | 280 | 260
Operating income | 220 | 190
Interest expense | (20) | (30)
Income before income taxes | 200 | 160
Provision for income taxes | 50 | 40
Net income | 150 | 120
Less: net income attributable to noncontrolling interests | 10 | 8
Net income attributable to Acme Tools, Inc. | $ 140 | $ 112
Earnings per share: | |
Basic | $ 1.40 | $ 1.12
Diluted | $ 1.35 | $ 1.10
Weighted-average shares outstanding: | |
Basic | 100.0 | 100.0
Diluted | 103.7 | 101.8
See accompanying notes.
"""
BALANCE = """
# Acme Tools, Inc. Consolidated Balance Sheets
(In millions)
| December 31, 2023 | December 31, 2022
Cash and cash equivalents | $ 310 | $ 250
Inventories | 1,690 | 1,550
Total assets | $ 2,000 | $ 1,800
Accounts payable | $ 400 | $ 350
Long-term debt | 700 | 700
Total liabilities | 1,100 | 1,050
Total Acme Tools, Inc. stockholders’ equity | 860 | 720
Noncontrolling interests | 40 | 30
Total equity | 900 | 750
Total liabilities and equity | $ 2,000 | $ 1,800
See accompanying notes.
"""
CASH_FLOW = """
# Acme Tools, Inc. Consolidated Statements of Cash Flows
(In millions)
| Year ended December 31, 2023 | Year ended December 31, 2022
Net income | $ 150 | $ 120
Depreciation | 90 | 80
Net cash provided by operating activities | 240 | 200
Net cash used in investing activities | (130) | (110)
Net cash (used in) provided by financing activities | (55) | 15
Effect of exchange rates | 5 | (7)
Net increase in cash and cash equivalents | $ 60 | $ 98
See accompanying notes.
"""
REPORT = INCOME + BALANCE + CASH_FLOW


def to_html(text):
    parts = []
    for is_table, lines in groupby(filter(None, text.split("\n")), lambda line: "|" in line):
        if is_table:
            rows = ("".join(f"<td>{escape(cell.strip())}</td>" for cell in line.split("|")) for line in lines)
            parts.append(f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>")
        else:
            parts += [f"<h2>{escape(line[2:])}</h2>" if line[0] == "#" else f"<p>{escape(line)}</p>" for line in lines]
    return f"<!doctype html><html><meta charset=utf-8><body>{''.join(parts)}</body></html>".encode()


def process_file(data, name, language="en", **settings):
    return structure_of(data, name, language=language, values__enabled=True, values__statements=True, **settings)


def process_text(text, language="en", **settings):
    return process_file(to_html(text), "report.html", language, **settings)


def figures_of(document, year="2023"):
    """Return the value of each item in one year. A doubtful value ends with a question mark."""
    figures = [figure for figure in document.figures if figure.period_end.startswith(year)]
    assert len({figure.item for figure in figures}) == len(figures)
    return {figure.item: figure.value + ("?" if figure.ambiguous else "") for figure in figures}

"""Which row of a statement gives each item."""

from dataclasses import replace

import pytest

from corpus.stages.figures.extraction import find_figures
from corpus.stages.figures.vocabulary import load_vocabulary
from corpus.util.timing import StageTimer
from tests.figures.reports import BALANCE, CASH_FLOW, INCOME, REPORT, figures_of, process_text

TITLES = {
    ("en", "income"): "Consolidated income statement for the year ended 31 December 2023",
    ("en", "balance"): "Consolidated statement of financial position as at 31 December 2023",
    ("en", "cash_flow"): "Consolidated cash flow statement for the year ended 31 December 2023",
    ("es", "income"): "Cuenta de pérdidas y ganancias del ejercicio terminado el 31 de diciembre de 2023",
    ("es", "balance"): "Balance al 31 de diciembre de 2023",
    ("es", "cash_flow"): "Estado de flujos de efectivo del ejercicio terminado el 31 de diciembre de 2023",
    ("it", "income"): "Conto economico consolidato dell'esercizio chiuso al 31 dicembre 2023",
    ("it", "balance"): "Situazione patrimoniale-finanziaria consolidata al 31 dicembre 2023",
    ("it", "cash_flow"): "Rendiconto finanziario consolidato dell'esercizio chiuso al 31 dicembre 2023",
}


def read_statement(kind, rows, language="en"):
    """`rows` has ; between the rows, and = between a label and its number."""
    lines = [f"{label} | {number} | {number}" for label, _, number in (row.partition("=") for row in rows.split(";"))]
    table = "\n".join(["EUR | 2023 | 2022", *(" ".join(line.split()) for line in lines)])
    return figures_of(process_text(f"# {TITLES[language, kind]}\n{table}", language))


def test_a_report_gives_one_figure_for_each_item_and_period():
    document = process_text(REPORT)
    in_millions = {
        "revenue": 1200, "gross_profit": 500, "operating_income": 220, "pretax_income": 200, "net_income": 140,
        "cash": 310, "total_assets": 2000, "total_liabilities": 1100, "total_equity": 860, "operating_cash_flow": 240,
        "investing_cash_flow": -130, "financing_cash_flow": -55,
    }  # fmt: skip
    expected = {item: f"{value}000000" for item, value in in_millions.items()}
    assert figures_of(document) == expected | {"eps_basic": "1.4", "eps_diluted": "1.35"}
    assert figures_of(document, "2022")["net_income"] == "112000000"
    assert [block.statement for block in document.blocks if block.cells] == ["income", "balance", "cash_flow"]
    for figure in document.figures:
        block = document.blocks[figure.block]
        (cell,) = (cell for cell in block.cells if (cell.row, cell.column) == (figure.row, figure.column))
        assert (figure.company, figure.unit, figure.value) == ("Acme Tools, Inc.", "USD", cell.value)
        assert figure.period_months == (None if block.statement == "balance" else 12)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("Net sales=90; Membership fees=10; Total revenues=100", {"revenue": "100"}),
        ("Total revenues=100; Less: promotional allowances=(8); Net revenues=92", {"revenue": "92"}),
        ("Revenues; Sales=70; Services=30; =100; Expenses; Sales=40; Other=20; =60", {"revenue": "100"}),
        ("Revenue=100; Other income=5; Total revenue and other income=105", {"revenue": "100"}),
        ("Total revenues=100; Interest expense=30; Total revenues, net of interest expense=70", {"revenue": "70"}),
        ("Turnover (note 3)=100; (Loss)/profit from operations=(7)", {"revenue": "100", "operating_income": "-7"}),
        ("Operating income=900; Operating expenses=(600); Profit before tax=300", {"operating_income": None}),
        ("Revenue=99; Adjusted operating profit=30; Operating profit=20", {"operating_income": "20"}),
        (
            "Revenue=900; Profit for the year=50; Attributable to:; Non-controlling interests=5;"
            "Owners of the parent=45",
            {"net_income": "45"},
        ),
        (
            "Revenue=900; Profit for the year=50; Other comprehensive income=9; Total comprehensive income=59;"
            "Attributable to:; Owners of the parent=59",
            {"net_income": "50"},
        ),
        (
            "Revenue=900; Net profit for the period=50; of which attributable to shareholders of Acme AG=44;"
            "of which attributable to minority interests=6",
            {"net_income": "44"},
        ),
        (
            "Revenue=900; Net income before noncontrolling interests=50; Noncontrolling interests=6;"
            "Acme net income=44;"
            "Preferred dividends=4; Net income applicable to common stock=40",
            {"net_income": "44"},
        ),
        (
            "Revenue=900; Net income=50; Preferred dividends=4; Net income available to common stockholders=46",
            {"net_income": "50"},
        ),
        ("Revenue=900; Net earnings attributable to General Tools=44", {"net_income": "44"}),
        ("Revenue=900; Net income=50; Noncontrolling interests=6", {"net_income": "50?"}),
        ("Revenue=900; Net loss=50", {"net_income": "-50?"}),
        ("Revenue=900; Net loss=(50); Net loss per share, basic and diluted=(0.25)", {"eps_diluted": "-0.25"}),
        (
            "Revenue=900; Discontinued operations=3; Diluted earnings per share:; Continuing operations=1.10;"
            "Discontinued operations=0.05; Net earnings=1.15",
            {"eps_diluted": "1.15", "net_income": None},
        ),
        (
            "Revenue=900; Loss from discontinued operations=(3); Earnings per share from continuing operations;"
            "Basic=1.25;"
            "Diluted=1.21; Earnings per share from continuing and discontinued operations; Basic=1.15; Diluted=1.11",
            {"eps_basic": "1.15", "eps_diluted": "1.11"},
        ),
        ("Revenue=900; Earnings per share from continuing operations; Diluted=1.21", {"eps_diluted": "1.21"}),
        ("Revenue=900; Basic earnings per share (cents)=12.5; Diluted (cents)=12.1", {"eps_diluted": "0.121"}),
        (
            "Revenue=900; Weighted average shares used in earnings per share:; Diluted=81.5;"
            "Earnings per share — assuming dilution=2.05",
            {"eps_diluted": "2.05"},
        ),
        (
            "Revenue=900; Weighted average common shares outstanding — basic=80.5;"
            "Earnings per share attributable to Acme common shareholders — basic=2.15;"
            "Weighted average common shares outstanding — diluted=81.5;"
            "Earnings per share attributable to Acme common shareholders — diluted=2.05",
            {"eps_basic": "2.15", "eps_diluted": "2.05"},
        ),
        ("Revenue=900; Diluted earnings per share:; Class A=2.05; Class B=1.85", {"eps_diluted": "2.05?"}),
    ],
)
def test_rows_of_an_income_statement(rows, expected):
    found = read_statement("income", rows)
    assert {item: found.get(item) for item in expected} == expected


@pytest.mark.parametrize(
    ("kind", "rows", "expected"),
    [
        (
            "balance",
            "Equity attributable to owners of the parent; Share capital=10; Reserves=70; =80;"
            "Non-controlling interests=9;"
            "Total equity=89",
            {"total_equity": "80"},
        ),
        ("balance", "Capital=50; Reserves=30; Minority interests=9; Total equity=89", {"total_equity": "89"}),
        (
            "balance",
            "Preferred stock=4; Common stock, $0.01 par value per share=1.5; Retained earnings=74.5;"
            "Total common shareholders' equity=76.0; Noncontrolling interests=9; Total equity=89.0",
            {"total_equity": "76"},
        ),
        (
            "balance",
            "Cash at bank and in hand=12; Total assets less current liabilities=50; Net assets=41",
            {"cash": "12", "total_assets": None, "total_equity": "41"},
        ),
        (
            "balance",
            "Current assets; Cash=30; Goodwill=70; Other assets; Deposits=15; =115; Liabilities; Debt=65;"
            "Total stockholders' deficit=50; =115",
            {"total_assets": "115"},
        ),
        (
            "cash_flow",
            "Cash generated from operations=90; Tax paid=(20); Net cash inflow from operating activities=70",
            {"operating_cash_flow": "70"},
        ),
        (
            "cash_flow",
            "Net cash provided by operating activities of continuing operations=90;"
            "Net cash used in operating activities of discontinued operations=(20);"
            "Net cash provided by (used in); operating activities=70",
            {"operating_cash_flow": "70"},
        ),
    ],
)
def test_rows_of_other_statements(kind, rows, expected):
    found = read_statement(kind, rows)
    assert {item: found.get(item) for item in expected} == expected


@pytest.mark.parametrize(
    ("language", "kind", "rows", "expected"),
    [
        (
            "es",
            "income",
            "A) OPERACIONES CONTINUADAS; 1. Importe neto de la cifra de negocios=900; a) Ventas=800;"
            "A.1) RESULTADO DE EXPLOTACIÓN (1+2+3)=90; A.3) RESULTADO ANTES DE IMPUESTOS (A.1+A.2)=80;"
            "17. Impuestos sobre beneficios=(20); A.5) RESULTADO DEL EJERCICIO (A.4+18)=60",
            {"revenue": "900", "operating_income": "90", "pretax_income": "80", "net_income": "60"},
        ),
        (
            "es",
            "income",
            "Ingresos ordinarios=900; Beneficio consolidado del ejercicio=60; Atribuible a:;"
            "Accionistas de la Sociedad=52;"
            "Participaciones no dominantes=8; Ganancias por acción (euros); Básicas=0,52; Diluidas=0,51",
            {"revenue": "900", "net_income": "52", "eps_basic": "0.52", "eps_diluted": "0.51"},
        ),
        (
            "es",
            "balance",
            "VII. Efectivo y otros activos líquidos equivalentes=40; 1. Tesorería=30; TOTAL ACTIVO (A+B)=500;"
            "A) PATRIMONIO NETO=210; A-1) Fondos propios=200; TOTAL PASIVO=500",
            {"cash": "40", "total_assets": "500", "total_equity": "210"},
        ),
        (
            "es",
            "cash_flow",
            "4. Otros flujos de efectivo de las actividades de explotación=(5);"
            "5. Flujos de efectivo de las actividades de explotación (1+2+3+4)=75",
            {"operating_cash_flow": "75"},
        ),
        (
            "it",
            "income",
            "1) ricavi delle vendite e delle prestazioni=900; Totale valore della produzione=950;"
            "Differenza tra valore e costi della produzione (A - B)=90;"
            "21) Utile (perdita) consolidati dell'esercizio=60;"
            "Risultato di pertinenza del gruppo=55; Risultato di pertinenza di terzi=5",
            {"revenue": "900", "operating_income": "90", "net_income": "55"},
        ),
        (
            "it",
            "balance",
            "Disponibilità liquide e mezzi equivalenti=40; TOTALE ATTIVITÀ=500; Patrimonio netto del Gruppo=200;"
            "Patrimonio netto di terzi=10; Totale patrimonio netto=210; Totale passività=290;"
            "Totale patrimonio netto e passività=500",
            {"cash": "40", "total_assets": "500", "total_equity": "200", "total_liabilities": "290"},
        ),
        (
            "it",
            "cash_flow",
            "Flusso di cassa netto generato (assorbito) dalle attività operative (A)=75",
            {"operating_cash_flow": "75"},
        ),
    ],
)
def test_spanish_and_italian_statements(language, kind, rows, expected):
    assert read_statement(kind, rows, language) == expected


@pytest.mark.parametrize(
    ("statement", "old", "new", "doubtful"),
    [
        (BALANCE, "Total assets | $ 2,000", "Total assets | $ 2,600", "total_assets"),
        (BALANCE, "Total liabilities | 1,100", "Total liabilities | 1,417", "total_equity"),
        (INCOME, "Net sales | $ 1,200", "Net sales | $ 7,200", "revenue"),
        (INCOME, "income taxes | 50", "income taxes | 87", "net_income"),
        (CASH_FLOW, "activities | (130)", "activities | (430)", "operating_cash_flow"),
    ],
)
def test_a_failed_identity_makes_its_figures_doubtful(statement, old, new, doubtful):
    document = process_text(statement.replace(old, new))
    assert figures_of(document)[doubtful].endswith("?")
    assert not figures_of(document, "2022")[doubtful].endswith("?")
    assert all(bool(figure.reason) == figure.ambiguous for figure in document.figures)


def test_two_statements_that_disagree_on_the_scale_are_doubtful():
    income = INCOME.replace("Net income | 150 | 120", "Net income | 150 | 120\nOther | 4,321 | 1,234")
    cash_flow = CASH_FLOW.replace("millions", "thousands").replace("Depreciation | 90 | 80", "Other | 4,321 | 1,234")
    found = figures_of(process_text(income + cash_flow))
    assert found["revenue"].endswith("?")
    assert found["operating_cash_flow"].endswith("?")
    assert found["eps_diluted"] == "1.35"


def test_the_doubt_of_a_cell_carries_over():
    document = process_text(BALANCE, figures__enabled=False)
    table = document.blocks[2]
    doubt = {"ambiguous": True, "reason": "number_format"}
    table.cells = [replace(cell, **doubt) if cell.text == "$ 310" else cell for cell in table.cells]
    find_figures(document, load_vocabulary(), StageTimer())
    doubtful = [(figure.item, figure.period_end, figure.reason) for figure in document.figures if figure.ambiguous]
    assert doubtful == [("cash", "2023-12-31", "The decimal separator is not certain.")]


@pytest.mark.parametrize(
    ("printed", "text", "value", "item", "expected"),
    [
        ("220", "220", "220", "operating_income", "220000000"),
        ("$ 1.35", "$ 1.35", "1350000", "eps_diluted", "1.35"),
        ("$ 1.35", "$ 0.135", "135000", "eps_diluted", "0.135"),
        ("$ 1.35", "$ 1.135", "1135000", "eps_diluted", "1135?"),
    ],
)
def test_the_scale_of_a_statement_applies_to_all_rows_except_those_per_share(printed, text, value, item, expected):
    document = process_text(INCOME, figures__enabled=False)
    table = document.blocks[2]
    table.cells = [replace(cell, text=text, value=value) if cell.text == printed else cell for cell in table.cells]
    find_figures(document, load_vocabulary(), StageTimer())
    assert figures_of(document)[item] == expected

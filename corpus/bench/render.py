"""Writes a report as report.json, report.html and recommended.toml."""

from pathlib import Path

import jinja2

from corpus.bench import charts
from corpus.bench.report import Report


def write_report(report: Report, folder: Path) -> None:
    (folder / "report.json").write_text(report.model_dump_json(indent=1) + "\n", "utf-8")
    (folder / "recommended.toml").write_text(report.advice.config, "utf-8")
    (folder / "report.html").write_text(_render_page(report), "utf-8")


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:,.1f} h"


def _format_number(value: float, digits: int = 0) -> str:
    return f"{value:,.{digits}f}"


def _render_page(report: Report) -> str:
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    environment = jinja2.Environment(
        loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.filters |= {"duration": duration, "number": _format_number}
    sequential = report.setups[0]
    scaling = [setup for setup in report.setups[1:] if setup.pack_seconds == sequential.pack_seconds]
    compared = (sequential, scaling[-1])
    speedups = [(setup.workers, setup.speedup) for setup in scaling]
    return environment.get_template("report.html").render(
        report=report,
        sequential=sequential,
        parallel=scaling[-1],
        frame=charts,
        scaling=charts.line_chart([(0, 0), (scaling[-1].workers,) * 2], speedups, integer_x=True),
        cpu=charts.line_chart(*([(usage.second, usage.cores) for usage in setup.usage] for setup in compared)),
        memory=charts.line_chart(
            *([(usage.second, usage.megabytes / 1000) for usage in setup.usage] for setup in compared)
        ),
    )

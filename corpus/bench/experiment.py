"""Runs the trials of a benchmark, and reduces them to a report."""

import os
import platform
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from statistics import fmean

import psutil
import pyarrow as pa

from actors.capacity import cores
from corpus import __version__
from corpus.bench.advice import advise
from corpus.bench.report import Extent, Machine, Report, Setup, SlowDocument
from corpus.bench.sampling import spread_sample
from corpus.bench.trial import Trial, run_trial
from corpus.config import Config, RunSettings
from corpus.errors import UsageError
from corpus.runs.cluster.versions import installed_versions
from corpus.runs.request import RunRequest
from corpus.runs.results import TaskReport
from corpus.runs.tasks import SECONDS_PER_CHARACTER, DocumentTask
from corpus.store.dataset import DatasetFolder
from corpus.store.parts import open_part
from corpus.store.statistics import Statistics
from corpus.util.location import Location

SURVEY_FACTOR = 8  # times the sample; reading alone is about that much quicker than annotating
OTHER_PACK_SECONDS = (0.25, 8.0)
SLOWEST_SHOWN = 10
NEVER = 1e9  # seconds


@dataclass
class _Series:
    workers: int
    pack_seconds: float | None
    name: str
    trials: list[Trial] = field(default_factory=list)
    same_rows: bool = True

    @property
    def steady_seconds(self) -> float:
        return fmean(trial.steady_seconds(self.workers or 1) for trial in self.trials)


def measure(
    request: RunRequest,
    items: Sequence[DocumentTask],
    workers: int,
    seconds: float,
    repeats: int,
    say: Callable[[str], None],
) -> Report:
    """`seconds` is the sample's estimated work on one core."""
    config = request.config
    surveyed = spread_sample(items, SURVEY_FACTOR * seconds)
    sample = spread_sample([item for item in surveyed if item.seconds < seconds] or surveyed, seconds)
    say(f"Warming up: reading {len(surveyed):,} of {len(items):,} documents to learn how much text there is.")
    reading = config.model_copy(update={"annotate": config.annotate.model_copy(update={"enabled": False})})
    survey = _run(replace(request, config=reading), surveyed, _Series(0, None, ""))[0]

    series, reference = _series(workers, config.run.pack_seconds), None
    for repeat in range(repeats):  # in turns, so that a slow spell of the machine falls on all alike
        for one in series:
            trial, rows = _run(request, sample, one)
            reference = rows if reference is None else reference
            one.trials.append(trial)
            one.same_rows &= rows.equals(reference)
            say(f"{one.name}, {len(sample):,} documents, repeat {repeat + 1} of {repeats}: {trial.seconds:.1f} s")

    statistics, reports = _tally(series[0].trials[0].reports), series[0].trials[-1].reports
    if not statistics.statuses["ok"]:
        raise UsageError("No document of the sample could be processed. `corpus run` says why.")
    unseen = sum(item.seconds for item in items) / sum(item.seconds for item in surveyed)
    total = series[0].steady_seconds * unseen / _share_of_work(sample, survey, config)
    setups = [_setup(one, series[0], statistics) for one in series]
    shared = "/".join(os.path.commonprefix([task_report.source.split("/")[:-1] for task_report in reports])) + "/"  # noqa: RUF071
    memory = round(psutil.virtual_memory().total / 1e9, 1)
    system, software = f"{platform.system()} {platform.machine()}", {"Corpus": __version__} | installed_versions()
    return Report(
        created=datetime.now().astimezone().isoformat(timespec="seconds"),
        machine=Machine(cores=cores(), memory_gb=memory, system=system, versions=software),
        corpus=_extent(items, round(_tally(survey.reports).pages * unseen)),
        sample=_extent(sample, statistics.pages),
        sample_tokens=statistics.tokens,
        sample_failures=statistics.statuses["failed"],
        surveyed=len(surveyed),
        sequential_seconds=total,
        setups=setups,
        slowest=sorted((_slow(task_report, shared) for task_report in reports), key=lambda document: -document.seconds)[
            :SLOWEST_SHOWN
        ],
        advice=advise(setups, total, config),
    )


def _series(most: int, pack_seconds: float | None) -> list[_Series]:
    counts = sorted({*range(1, min(most, 4)), *(2**power for power in range(most.bit_length())), most})
    names = {count: f"{count} worker{'s' * (count > 1)}" for count in counts}
    return [
        _Series(0, pack_seconds, "sequential"),
        *(_Series(count, pack_seconds, name) for count, name in names.items()),
        *(_Series(most, other, f"{names[most]}, {other:g} s packs") for other in OTHER_PACK_SECONDS),
    ]


def _run(request: RunRequest, items: Sequence[DocumentTask], series: _Series) -> tuple[Trial, pa.Table]:
    # What is long for a sample is not for the corpus, so no document is split.
    settings = RunSettings(workers=series.workers or None, pack_seconds=series.pack_seconds, split_seconds=NEVER)
    config, inputs = request.config.model_copy(update={"run": settings}), [i.input.location.argument for i in items]
    with tempfile.TemporaryDirectory() as folder:
        own = replace(request, inputs=inputs, out=f"{folder}/out", config=config, sequential=not series.workers)
        trial = run_trial(own, Path(folder))
        batches: list[pa.RecordBatch] = []
        for location in DatasetFolder(Location(own.out)).parts():
            with open_part(location) as part:
                batches += part.groups()
    return trial, pa.Table.from_batches(batches).sort_by("source")


def _share_of_work(sample: Sequence[DocumentTask], survey: Trial, config: Config) -> float:
    """The sample's share of the surveyed work. A file's size says little of its time; its text says much."""
    rate = SECONDS_PER_CHARACTER * config.annotate.enabled
    work = {
        task_report.source: _working(task_report).total() + rate * task_report.characters
        for task_report in survey.reports
    }
    return sum(work[str(item.input.location)] for item in sample) / sum(work.values())


def _setup(series: _Series, sequential: _Series, statistics: Statistics) -> Setup:
    steady, walls = series.steady_seconds, [trial.seconds for trial in series.trials]
    stages = sum((receipt.seconds for trial in series.trials for receipt in trial.receipts), Counter[str]())
    return Setup(
        name=series.name,
        workers=series.workers,
        pack_seconds=series.pack_seconds,
        wall_seconds=walls,
        startup_seconds=fmean(walls) - steady,
        steady_seconds=steady,
        documents_per_second=statistics.statuses.total() / steady,
        pages_per_second=statistics.pages / steady,
        tokens_per_second=statistics.tokens / steady,
        speedup=sequential.steady_seconds / steady,
        efficiency=sequential.steady_seconds / steady / (series.workers or 1),
        same_rows=series.same_rows,
        stage_seconds={name: seconds / len(walls) for name, seconds in stages.most_common()},
        usage=series.trials[-1].usage,
    )


def _working(task_report: TaskReport) -> Counter[str]:
    return Counter({name: seconds for name, seconds in task_report.seconds.items() if name != "load"})


def _slow(task_report: TaskReport, folder: str) -> SlowDocument:
    pages, tokens = (task_report.row.pages, task_report.row.token_count) if task_report.row else (None, 0)
    stages = _working(task_report)
    return SlowDocument(
        source=task_report.source.removeprefix(folder),
        seconds=stages.total(),
        pages=pages,
        tokens=tokens,
        stage=stages.most_common(1)[0][0],
    )


def _tally(reports: Iterable[TaskReport]) -> Statistics:
    statistics = Statistics()
    for task_report in reports:
        if task_report.row:
            statistics.add(task_report.row)
    return statistics


def _extent(items: Sequence[DocumentTask], pages: int) -> Extent:
    return Extent(documents=len(items), megabytes=sum(item.input.size or 0 for item in items) / 1e6, pages=pages)

"""Runs the trials of a benchmark, and summarises them in a report."""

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
from corpus.bench.advice import make_advice
from corpus.bench.report import CorpusSize, MachineInfo, Report, SetupResult, SlowDocument
from corpus.bench.sampling import sample_by_size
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

# The survey reads documents without annotating them, to estimate how much text the corpus has.
SURVEY_FACTOR = 8  # times the size of the sample; reading is about that much faster than annotating
OTHER_PACK_SECONDS = (0.25, 8.0)  # These pack sizes are tried with the largest number of workers.
MAX_SLOWEST_DOCUMENTS = 10
NEVER_SPLIT_SECONDS = 1e9


@dataclass
class _Series:
    """One setup and its repeated trials."""

    workers: int  # 0 means sequential, without Ray
    pack_seconds: float | None
    name: str
    trials: list[Trial] = field(default_factory=list)
    same_rows: bool = True

    @property
    def steady_seconds(self) -> float:
        return fmean(trial.steady_seconds(self.workers or 1) for trial in self.trials)


def measure(
    request: RunRequest,
    tasks: Sequence[DocumentTask],
    workers: int,
    seconds: float,
    repeats: int,
    log: Callable[[str], None],
) -> Report:
    """Time a sample of the tasks under each setup. `seconds` is the sample's estimated work on one core."""
    config = request.config
    surveyed = sample_by_size(tasks, SURVEY_FACTOR * seconds)
    sample = sample_by_size([task for task in surveyed if task.seconds < seconds] or surveyed, seconds)
    log(f"Warming up: reading {len(surveyed):,} of {len(tasks):,} documents to learn how much text there is.")
    reading_config = config.model_copy(update={"annotate": config.annotate.model_copy(update={"enabled": False})})
    survey = _run_once(replace(request, config=reading_config), surveyed, _Series(0, None, ""))[0]

    all_series, first_rows = _plan_series(workers, config.run.pack_seconds), None
    for repeat in range(repeats):  # The setups take turns, so that a slow period of the machine affects them equally.
        for series in all_series:
            trial, rows = _run_once(request, sample, series)
            first_rows = rows if first_rows is None else first_rows
            series.trials.append(trial)
            series.same_rows &= rows.equals(first_rows)
            log(f"{series.name}, {len(sample):,} documents, repeat {repeat + 1} of {repeats}: {trial.seconds:.1f} s")

    statistics, reports = _collect_statistics(all_series[0].trials[0].reports), all_series[0].trials[-1].reports
    if not statistics.statuses["ok"]:
        raise UsageError("No document of the sample could be processed. Use `corpus run` to see the errors.")
    corpus_to_survey_ratio = sum(task.seconds for task in tasks) / sum(task.seconds for task in surveyed)
    total = all_series[0].steady_seconds * corpus_to_survey_ratio / _share_of_work(sample, survey, config)
    setups = [_summarise_series(series, all_series[0], statistics) for series in all_series]
    folders = [task_report.source.split("/")[:-1] for task_report in reports]
    common_folder = "/".join(os.path.commonprefix(folders)) + "/"  # noqa: RUF071
    documents = [_to_slow_document(task_report, common_folder) for task_report in reports]
    memory = round(psutil.virtual_memory().total / 1e9, 1)
    system, versions = f"{platform.system()} {platform.machine()}", {"Corpus": __version__} | installed_versions()
    return Report(
        created=datetime.now().astimezone().isoformat(timespec="seconds"),
        machine=MachineInfo(cores=cores(), memory_gb=memory, system=system, versions=versions),
        corpus=_to_corpus_size(tasks, round(_collect_statistics(survey.reports).pages * corpus_to_survey_ratio)),
        sample=_to_corpus_size(sample, statistics.pages),
        sample_tokens=statistics.tokens,
        sample_failures=statistics.statuses["failed"],
        surveyed=len(surveyed),
        sequential_seconds=total,
        setups=setups,
        slowest=sorted(documents, key=lambda document: -document.seconds)[:MAX_SLOWEST_DOCUMENTS],
        advice=make_advice(setups, total, config),
    )


def _plan_series(max_workers: int, pack_seconds: float | None) -> list[_Series]:
    """Return the setups to try, simplest first: sequential, more and more workers, then other pack sizes."""
    counts = sorted(
        {*range(1, min(max_workers, 4)), *(2**power for power in range(max_workers.bit_length())), max_workers}
    )
    names = {count: "1 worker" if count == 1 else f"{count} workers" for count in counts}
    return [
        _Series(0, pack_seconds, "sequential"),
        *(_Series(count, pack_seconds, name) for count, name in names.items()),
        *(_Series(max_workers, other, f"{names[max_workers]}, {other:g} s packs") for other in OTHER_PACK_SECONDS),
    ]


def _run_once(request: RunRequest, tasks: Sequence[DocumentTask], series: _Series) -> tuple[Trial, pa.Table]:
    """Run one trial, and return it with the rows that it wrote."""
    # No document is split, because a document that is long for the sample is not long for the whole corpus.
    settings = RunSettings(
        workers=series.workers or None, pack_seconds=series.pack_seconds, split_seconds=NEVER_SPLIT_SECONDS
    )
    config = request.config.model_copy(update={"run": settings})
    inputs = [task.input.location.argument for task in tasks]
    with tempfile.TemporaryDirectory() as folder:
        trial_request = replace(
            request, inputs=inputs, out=f"{folder}/out", config=config, sequential=not series.workers
        )
        trial = run_trial(trial_request, Path(folder))
        batches: list[pa.RecordBatch] = []
        for location in DatasetFolder(Location(trial_request.out)).parts():
            with open_part(location) as part:
                batches += part.groups()
    return trial, pa.Table.from_batches(batches).sort_by("source")


def _share_of_work(sample: Sequence[DocumentTask], survey: Trial, config: Config) -> float:
    """Return the sample's share of the surveyed work. The length of the text predicts time better than file size."""
    rate = SECONDS_PER_CHARACTER if config.annotate.enabled else 0
    work = {
        task_report.source: _seconds_without_loading(task_report).total() + rate * task_report.characters
        for task_report in survey.reports
    }
    return sum(work[str(task.input.location)] for task in sample) / sum(work.values())


def _summarise_series(series: _Series, sequential: _Series, statistics: Statistics) -> SetupResult:
    steady, wall_seconds = series.steady_seconds, [trial.seconds for trial in series.trials]
    stages = sum((receipt.seconds for trial in series.trials for receipt in trial.receipts), Counter[str]())
    return SetupResult(
        name=series.name,
        workers=series.workers,
        pack_seconds=series.pack_seconds,
        wall_seconds=wall_seconds,
        startup_seconds=fmean(wall_seconds) - steady,
        steady_seconds=steady,
        documents_per_second=statistics.statuses.total() / steady,
        pages_per_second=statistics.pages / steady,
        tokens_per_second=statistics.tokens / steady,
        speedup=sequential.steady_seconds / steady,
        efficiency=sequential.steady_seconds / steady / (series.workers or 1),
        same_rows=series.same_rows,
        stage_seconds={name: seconds / len(wall_seconds) for name, seconds in stages.most_common()},
        usage=series.trials[-1].usage,
    )


def _seconds_without_loading(task_report: TaskReport) -> Counter[str]:
    return Counter({name: seconds for name, seconds in task_report.seconds.items() if name != "load"})


def _to_slow_document(task_report: TaskReport, folder: str) -> SlowDocument:
    pages, tokens = (task_report.row.pages, task_report.row.token_count) if task_report.row else (None, 0)
    stages = _seconds_without_loading(task_report)
    return SlowDocument(
        source=task_report.source.removeprefix(folder),
        seconds=stages.total(),
        pages=pages,
        tokens=tokens,
        stage=stages.most_common(1)[0][0],
    )


def _collect_statistics(reports: Iterable[TaskReport]) -> Statistics:
    statistics = Statistics()
    for task_report in reports:
        if task_report.row:
            statistics.add(task_report.row)
    return statistics


def _to_corpus_size(tasks: Sequence[DocumentTask], pages: int) -> CorpusSize:
    return CorpusSize(documents=len(tasks), megabytes=sum(task.input.size or 0 for task in tasks) / 1e6, pages=pages)

"""Turns measurements into advice: the bottleneck, the best settings, and how long the corpus will take."""

from collections.abc import Iterator, Sequence

import tomli_w

from corpus.bench.report import Advice, Forecast, SetupResult
from corpus.config import Config

MIN_GAIN = 0.05  # as a share of the run time; a smaller difference between two setups is noise
POOR_EFFICIENCY = 0.8  # Below this share of the ideal speed-up, the report adds a note.
PROJECTED_CORE_COUNTS = (4, 8, 16, 32, 64, 256)
_DEFAULT_HINT = "More cores make it faster."
_HINTS_BY_STAGE = {
    "annotate": "More cores make it faster. If you need no tokens, lemmas or entities, --config structure skips it.",
    "read": "It fetches and parses the files. More cores make it faster, unless the files are on slow storage.",
    "ocr": "More cores make it faster. To read scanned pages but no other pictures, use --set ocr.pictures=false.",
    "language": "If all documents are in one language, pass --language to skip detection.",
    "write": "The documents are small, so writing their rows takes longer than processing their content.",
}


def make_advice(setups: Sequence[SetupResult], sequential_seconds: float, config: Config) -> Advice:
    """Choose the best setup and forecast the run. `sequential_seconds` is the whole corpus's work on one core."""

    def forecast(setup: SetupResult) -> Forecast:
        seconds = setup.startup_seconds + sequential_seconds / setup.speedup
        return Forecast(name=setup.name, cores=setup.workers or 1, seconds=seconds, projected=False)

    best = setups[0]
    for setup in setups:  # The simplest setup comes first, and a later one must be clearly faster to replace it.
        if forecast(setup).seconds < (1 - MIN_GAIN) * forecast(best).seconds:
            best = setup
    scaling_setups = [setup for setup in setups if setup.pack_seconds == setups[0].pack_seconds]
    most_parallel = scaling_setups[-1]
    projections = [
        Forecast(
            name=f"{cores} cores",
            cores=cores,
            seconds=most_parallel.startup_seconds + sequential_seconds / (cores * min(most_parallel.efficiency, 1)),
            projected=True,
        )
        for cores in PROJECTED_CORE_COUNTS
        if cores > most_parallel.workers
    ]
    stages = {name: seconds for name, seconds in setups[0].stage_seconds.items() if name != "load"}
    stage = max(stages, key=stages.__getitem__)
    share = stages[stage] / sum(stages.values())
    return Advice(
        bottleneck=f"The {stage} stage takes {share:.0%} of the work. {_HINTS_BY_STAGE.get(stage, _DEFAULT_HINT)}",
        notes=list(_make_notes(setups, best, most_parallel, forecast(best), config)),
        best=forecast(best),
        forecasts=[*map(forecast, scaling_setups), *projections],
        config=_to_toml(best, config),
    )


def _make_notes(
    setups: Sequence[SetupResult], best: SetupResult, most_parallel: SetupResult, forecast: Forecast, config: Config
) -> Iterator[str]:
    if differing := [setup.name for setup in setups if not setup.same_rows]:
        yield f"These setups gave different rows from the first run: {'; '.join(differing)}. Did the inputs change?"
    if not best.workers:
        yield "Starting Ray would take more time than it saves on this corpus. Run with --sequential."
    elif best.startup_seconds > forecast.seconds / 4:
        yield f"Start-up is {best.startup_seconds / forecast.seconds:.0%} of the run, so more cores will help little."
    if most_parallel.efficiency < POOR_EFFICIENCY and best.workers:
        yield (
            f"With {most_parallel.name}, each worker runs at {most_parallel.efficiency:.0%} of the sequential "
            "speed. The workers may share cores or a disk, or the sample may be too small. Try a larger --seconds."
        )
    if config.read.pdf_engine == "pdfminer":
        yield "pdfminer.six reads about twenty times more slowly than the default, PDFium."
    if config.annotate.enabled and config.annotate.engine == "spacy":
        yield 'annotate.engine = "arrays" gives the same annotation as "spacy" in well under half the time.'


def _to_toml(best: SetupResult, config: Config) -> str:
    run = config.run.model_copy(update={"workers": best.workers or None, "pack_seconds": best.pack_seconds})
    changed = config.model_copy(update={"run": run}).model_dump(exclude_defaults=True)
    return tomli_w.dumps(changed) or "# The defaults are the best settings for this corpus.\n"

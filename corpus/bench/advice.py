"""From measurements to what to do: the bottleneck, the settings, and how long the corpus will take."""

from collections.abc import Iterator, Sequence

import tomli_w

from corpus.bench.report import Advice, Forecast, Setup
from corpus.config import Config

CLEAR_GAIN = 0.05  # a smaller difference between two setups is noise
POOR_EFFICIENCY = 0.8
MORE_CORES = (4, 8, 16, 32, 64, 256)
_REMEDIES = {
    "annotate": "It scales with cores. If you need no tokens, lemmas or entities, --config structure leaves it out.",
    "read": "That is fetching and parsing the files. It scales with cores, unless they are on slow storage.",
    "layout": "It scales with cores.",
    "language": "If the corpus has one language, --language leaves it out.",
    "write": "Documents are small, so making their rows costs more than their content.",
}


def advise(setups: Sequence[Setup], sequential_seconds: float, config: Config) -> Advice:
    def forecast(setup: Setup) -> Forecast:
        seconds = setup.startup_seconds + sequential_seconds / setup.speedup
        return Forecast(name=setup.name, cores=setup.workers or 1, seconds=seconds, projected=False)

    best = setups[0]
    for setup in setups:  # in order of simplicity
        if forecast(setup).seconds < (1 - CLEAR_GAIN) * forecast(best).seconds:
            best = setup
    scaling = [setup for setup in setups if setup.pack_seconds == setups[0].pack_seconds]
    widest = scaling[-1]
    projections = [
        Forecast(
            name=f"{cores} cores",
            cores=cores,
            seconds=widest.startup_seconds + sequential_seconds / (cores * min(widest.efficiency, 1)),
            projected=True,
        )
        for cores in MORE_CORES
        if cores > widest.workers
    ]
    stages = {name: seconds for name, seconds in setups[0].stage_seconds.items() if name != "load"}
    stage = max(stages, key=stages.__getitem__)
    share = stages[stage] / sum(stages.values())
    return Advice(
        bottleneck=f"The {stage} stage takes {share:.0%} of the work. {_REMEDIES[stage]}",
        notes=list(_notes(setups, best, widest, forecast(best), config)),
        best=forecast(best),
        forecasts=[*map(forecast, scaling), *projections],
        config=_settings(best, config),
    )


def _notes(setups: Sequence[Setup], best: Setup, widest: Setup, forecast: Forecast, config: Config) -> Iterator[str]:
    if differing := [setup.name for setup in setups if not setup.same_rows]:
        yield f"Rows differed from the first run with: {'; '.join(differing)}. Did the inputs change meanwhile?"
    if not best.workers:
        yield "Ray would not repay its start-up here. Run with --sequential."
    elif best.startup_seconds > forecast.seconds / 4:
        yield f"Start-up is {best.startup_seconds / forecast.seconds:.0%} of the run, so more cores will buy little."
    if widest.efficiency < POOR_EFFICIENCY and best.workers:
        yield (
            f"With {widest.name}, each does {widest.efficiency:.0%} of what one does alone. They may share cores or "
            "a disk, or the sample is too small for them: try a larger --seconds."
        )
    if config.read.pdf_engine == "pdfminer":
        yield "pdfminer.six reads some twenty times more slowly than the default, PDFium."
    if config.annotate.enabled and config.annotate.engine == "spacy":
        yield 'annotate.engine = "arrays" gives the same annotation as "spacy" in well under half the time.'


def _settings(best: Setup, config: Config) -> str:
    run = config.run.model_copy(update={"workers": best.workers or None, "pack_seconds": best.pack_seconds})
    changed = config.model_copy(update={"run": run}).model_dump(exclude_defaults=True)
    return tomli_w.dumps(changed) or "# The defaults are the best settings for this corpus.\n"

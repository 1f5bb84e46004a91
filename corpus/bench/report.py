"""The results of a benchmark, as they are stored in report.json."""

from pydantic import BaseModel

from corpus.bench.trial import ResourceUsage


class MachineInfo(BaseModel):
    cores: int
    memory_gb: float
    system: str
    versions: dict[str, str]


class CorpusSize(BaseModel):
    """The size of the sample or the whole corpus. For the whole corpus, `pages` is estimated from the survey."""

    documents: int
    megabytes: float
    pages: int


class SetupResult(BaseModel):
    """The measurements of one setup, averaged over its repeats. The rates exclude start-up time."""

    name: str
    workers: int  # 0 means sequential, without Ray
    pack_seconds: float | None
    wall_seconds: list[float]  # one entry for each repeat
    startup_seconds: float  # the time that does not grow with the corpus: starting, loading, the last pack, stopping
    steady_seconds: float  # the time that grows with the corpus
    documents_per_second: float
    pages_per_second: float
    tokens_per_second: float
    speedup: float  # relative to the sequential setup
    efficiency: float  # the speed-up divided by the number of workers
    same_rows: bool  # whether every repeat gave the same rows as the first sequential run
    stage_seconds: dict[str, float]  # summed over workers
    usage: list[ResourceUsage]  # measured in the last repeat


class SlowDocument(BaseModel):
    source: str  # relative to the folder that contains the whole sample
    seconds: float
    pages: int | None
    tokens: int
    stage: str  # the stage that took longest


class Forecast(BaseModel):
    name: str
    cores: int
    seconds: float
    projected: bool  # whether the forecast is for more cores than were measured


class Advice(BaseModel):
    bottleneck: str
    notes: list[str]
    best: Forecast
    forecasts: list[Forecast]
    config: str  # the recommended settings, as TOML


class Report(BaseModel):
    created: str
    machine: MachineInfo
    corpus: CorpusSize
    sample: CorpusSize
    sample_tokens: int
    sample_failures: int
    surveyed: int  # the number of documents that were read to estimate how much text the corpus has
    sequential_seconds: float  # the estimated time for the whole corpus on one core, without start-up
    setups: list[SetupResult]
    slowest: list[SlowDocument]
    advice: Advice

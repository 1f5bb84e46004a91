"""What a benchmark found: the content of report.json."""

from pydantic import BaseModel

from corpus.bench.trial import Usage


class Machine(BaseModel):
    cores: int
    memory_gb: float
    system: str
    versions: dict[str, str]


class Extent(BaseModel):
    """For the whole corpus, pages are estimated from the survey."""

    documents: int
    megabytes: float
    pages: int


class Setup(BaseModel):
    """One way to run, averaged over its repeats. Rates are those of the steady state."""

    name: str
    workers: int  # 0: sequential, without Ray
    pack_seconds: float | None
    wall_seconds: list[float]  # of each repeat
    startup_seconds: float  # all that does not grow with the corpus: starting, loading, the last pack, stopping
    steady_seconds: float
    documents_per_second: float
    pages_per_second: float
    tokens_per_second: float
    speedup: float  # over sequential
    efficiency: float  # of the ideal speed-up
    same_rows: bool  # as the first sequential run, in every repeat
    stage_seconds: dict[str, float]  # summed over workers
    usage: list[Usage]  # in the last repeat


class SlowDocument(BaseModel):
    source: str  # below the folder that the whole sample is in
    seconds: float
    pages: int | None
    tokens: int
    stage: str  # that took longest


class Forecast(BaseModel):
    name: str
    cores: int
    seconds: float
    projected: bool  # for more cores than were measured


class Advice(BaseModel):
    bottleneck: str
    notes: list[str]
    best: Forecast
    forecasts: list[Forecast]
    config: str  # TOML


class Report(BaseModel):
    created: str
    machine: Machine
    corpus: Extent
    sample: Extent
    sample_tokens: int
    sample_failures: int
    surveyed: int  # documents that were read, to learn how much text the corpus has
    sequential_seconds: float  # of steady work in the whole corpus
    setups: list[Setup]
    slowest: list[SlowDocument]
    advice: Advice

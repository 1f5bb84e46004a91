import json
import re
from collections import Counter

import pytest

from corpus.bench.advice import make_advice
from corpus.bench.report import SetupResult
from corpus.bench.sampling import sample_by_size
from corpus.bench.trial import Trial
from corpus.config import Config, load_config
from corpus.runs.results import Receipt
from corpus.runs.tasks import DocumentTask
from tests.support import ENGLISH, STRUCTURE, corpus, write_texts


def test_the_report_is_complete_self_contained_and_safe(tmp_path):
    inputs, out = write_texts(tmp_path / "inputs", 5, 200), tmp_path / "report"
    (inputs / "<img src=x>.txt").write_text(ENGLISH)
    output = corpus("bench", inputs, "-o", out, *STRUCTURE, "--workers", 1, "--repeats", 1).stdout
    assert all(part in output for part in ("sequential", "1 worker", "The whole corpus: about", "--sequential"))
    report = json.loads((out / "report.json").read_text())
    assert [(setup["workers"], setup["same_rows"]) for setup in report["setups"]] == [(0, True)] + [(1, True)] * 3
    assert (report["sample"]["documents"], len(report["slowest"])) == (6, 6)
    assert max(megabytes for _, _, megabytes in report["setups"][1]["usage"]) > 300
    assert not load_config(str(out / "recommended.toml")).annotate.enabled
    page = (out / "report.html").read_text()
    assert "&lt;img src=x&gt;.txt" in page
    assert not re.search("<img|<script|<link|https?://", page)


def test_a_sample_covers_all_document_sizes_evenly():
    sample = sample_by_size([DocumentTask(None, seconds) for seconds in range(1, 101)], 505)
    assert [task.seconds for task in sample] == list(range(6, 100, 10))


def test_steady_time_excludes_loading_and_includes_waiting():
    def make_receipt(worker, began, ended, load):
        return Receipt(None, 0, [], Counter(load=load), worker, began, ended)

    receipts = [
        make_receipt(1, 5, 9, 2),
        make_receipt(2, 6, 10, 2),
        make_receipt(1, 10, 15, 0),
        make_receipt(2, 10, 14, 0),
    ]
    assert Trial(20, receipts, []).steady_seconds(2) == 7


def make_setup(workers, startup, speedup, pack_seconds=None):
    fields = {"name": str(workers), "workers": workers, "pack_seconds": pack_seconds, "startup_seconds": startup}
    speed = {"speedup": speedup, "efficiency": speedup / (workers or 1), "same_rows": True}
    return SetupResult.model_construct(**fields, **speed, stage_seconds={"load": 9, "annotate": 3, "read": 1})


@pytest.mark.parametrize(("work", "best", "seconds"), [(10, "0", 12), (1900, "2", 1010)])
def test_advice_weighs_start_up_against_the_size_of_the_corpus(work, best, seconds):
    advice = make_advice(
        [make_setup(0, 2, 1), make_setup(1, 9, 0.97), make_setup(2, 10, 1.9), make_setup(2, 10, 1.92, 8)],
        work,
        Config(),
    )
    assert (advice.best.name, advice.best.seconds) == (best, pytest.approx(seconds))
    assert ("workers = 2" in advice.config, "pack_seconds" in advice.config) == (best == "2", False)
    assert advice.bottleneck.startswith("The annotate stage takes 75%")
    assert [forecast.cores for forecast in advice.forecasts if forecast.projected][:2] == [4, 8]


@pytest.mark.parametrize("stage", ["ocr", "values", "my_custom_stage"])
def test_any_stage_may_be_the_bottleneck(stage):
    setup = make_setup(0, 2, 1).model_copy(update={"stage_seconds": {stage: 3, "read": 1}})
    assert make_advice([setup], 10, Config()).bottleneck.startswith(f"The {stage} stage takes 75% of the work. More")

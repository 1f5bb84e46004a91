"""A long document is annotated by many workers."""

from contextlib import closing

from actors.guard import Budget
from actors.protocol import Fault
from actors.rounds import run_rounds
from actors.worker import Sequential
from corpus.config import Config
from corpus.runs.inputs import Input
from corpus.runs.items import Whole
from corpus.runs.processor import DocumentProcessor
from corpus.store.rows import batch_of, document_of
from corpus.util.location import Location
from tests.support import EXAMPLES, SPANISH, corpus, prose, table_of


def test_a_split_document_has_the_row_of_an_unsplit_one(tmp_path):
    (tmp_path / "long.txt").write_text(f"\n\n{SPANISH}\n\n".join(prose(seed, 2000) for seed in range(3)))
    inputs = [tmp_path / "long.txt", EXAMPLES / "biblioteche.pdf"]
    corpus("run", *inputs, "-o", tmp_path / "whole", "--sequential")
    corpus("run", *inputs, "-o", tmp_path / "split", "--workers", 2, "--set", "run.split_seconds=0.001")
    assert table_of(tmp_path / "split") == table_of(tmp_path / "whole")


def whole_and_processor(folder, models):
    (file := folder / "long.txt").write_text(prose(0, 5000))
    processor = DocumentProcessor(Config(), models, Location(str(folder)), split_seconds=1)
    return Whole(Input(Location(str(file)), file.stat().st_size), 2), processor


def test_a_long_document_goes_in_shares(tmp_path, models):
    item, processor = whole_and_processor(tmp_path, models)
    with closing(Sequential(processor, Budget(60, 10**10))) as executor:
        *shares, join = [step for receipt in run_rounds(executor, [item]) for step in receipt.steps]
    assert (len(shares), round(sum(step.fraction for step in shares), 6), join.outcome.status) == (3, 1, "ok")


def test_a_share_that_fails_fails_its_document(tmp_path):
    item, processor = whole_and_processor(tmp_path, {})
    split = processor.process(item, lambda allowance=0: None)
    processor.failed(split.parts[0], Fault("crash", "crashed its worker."))
    document = document_of(batch_of(processor.process(split.join, lambda allowance=0: None).result.row))
    assert (document.status, document.error.message) == ("failed", "long.txt crashed its worker.")

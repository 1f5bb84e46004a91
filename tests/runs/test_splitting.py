"""Tests how a long document is split into subtasks, so that several workers can annotate it."""

from contextlib import closing

from actors.guard import GuardLimits
from actors.processes import ProcessExecutor
from actors.protocol import Failure
from actors.rounds import run_rounds
from corpus.config import Config
from corpus.pipeline import SplitLimits
from corpus.resources.records import Resources
from corpus.runs.inputs import Input
from corpus.runs.processor import DocumentProcessor
from corpus.runs.tasks import DocumentTask
from corpus.store.rows import deserialise_rows, to_document
from corpus.util.location import Location
from tests.support import EXAMPLES, SPANISH, corpus, prose, table_of


def test_a_document_gets_the_same_row_whether_or_not_it_is_split(tmp_path):
    (tmp_path / "long.txt").write_text(f"\n\n{SPANISH}\n\n".join(prose(seed, 2000) for seed in range(3)))
    inputs = [tmp_path / "long.txt", EXAMPLES / "biblioteche.pdf"]
    corpus("run", *inputs, "-o", tmp_path / "unsplit", "--sequential")
    corpus("run", *inputs, "-o", tmp_path / "split", "--workers", 2, "--set", "run.split_seconds=0.001")
    assert table_of(tmp_path / "split") == table_of(tmp_path / "unsplit")


def make_task_and_processor(folder, models):
    (file := folder / "long.txt").write_text(prose(0, 5000))
    limits = SplitLimits(annotated_characters=200_000)
    processor = DocumentProcessor(Config(), Resources(models), Location(str(folder)), limits)
    return DocumentTask(Input(Location(str(file)), file.stat().st_size), 2), processor


def test_a_long_document_is_split_into_subtasks(tmp_path, models):
    task, processor = make_task_and_processor(tmp_path, models)
    with closing(ProcessExecutor(processor, GuardLimits(60, 10**10))) as executor:
        *subtasks, merge = [report for pack in run_rounds(executor, [task]) for report in pack.receipt.reports]
    assert (len(subtasks), round(sum(report.fraction for report in subtasks), 6), merge.row.status) == (3, 1, "ok")


def test_a_subtask_that_fails_fails_its_document(tmp_path):
    task, processor = make_task_and_processor(tmp_path, {})
    (split,) = processor.process([task], lambda allowance=0: None).splits
    processor.handle_failure(split.subtasks[0], Failure("crash", "crashed its worker."))
    document = to_document(deserialise_rows(processor.process([split.merge], lambda allowance=0: None).result.rows))
    assert (document.status, document.error.message) == ("failed", "long.txt crashed its worker.")

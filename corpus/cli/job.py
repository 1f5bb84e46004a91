"""The entry point that `corpus submit` starts on the cluster: `python -m corpus.cli.job NAME [--log]`.

NAME is the uploaded folder that holds the request.
"""

import logging
import sys
import textwrap
from contextlib import nullcontext

from actors.runtime_env import find_uploaded_folder
from corpus.cli.exit_status import report_errors
from corpus.cli.run import execute
from corpus.cli.submit import DIAGNOSTICS_PREFIX
from corpus.runs.cluster.submit import REQUEST_FILE
from corpus.runs.request import RunRequest
from corpus.util.log import log_to


class _PrefixFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return textwrap.indent(record.getMessage(), DIAGNOSTICS_PREFIX, lambda _: True)


def main(name: str, *flags: str) -> None:
    folder = find_uploaded_folder(name)
    assert folder
    handler = logging.StreamHandler()
    handler.setFormatter(_PrefixFormatter())
    with report_errors(), log_to(handler) if "--log" in flags else nullcontext():
        execute(RunRequest.from_json((folder / REQUEST_FILE).read_text()))


if __name__ == "__main__":
    main(*sys.argv[1:])

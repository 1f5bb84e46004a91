"""What `corpus submit` starts on the cluster: `python -m corpus.cli.job NAME`.

NAME is the shipped folder that holds the request. Versions are compared before any library is imported.
"""

import json
import sys
from pathlib import Path

from corpus.runs.cluster.versions import mismatch


def main(name: str) -> None:
    folder = next(folder for entry in sys.path if (folder := Path(entry, name)).is_dir())
    if difference := mismatch(json.loads((folder / "versions.json").read_text())):
        sys.exit(f"Error: On the cluster, {difference}")

    from corpus.cli.exits import exit_statuses
    from corpus.cli.run import carry_out
    from corpus.runs.request import Request

    with exit_statuses():
        carry_out(Request.from_json((folder / "request.json").read_text()))


if __name__ == "__main__":
    main(*sys.argv[1:])

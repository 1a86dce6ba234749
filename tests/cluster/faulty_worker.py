"""`tabsearch worker`, with two faults that a test can set off.

A part that holds POISON kills its process. While the file `hold` is in the current folder, the
first process to get half-way through a write stops there, and leaves its parent's id in `held`.
"""

import os
import time
from pathlib import Path

from tabsearch.cli import main
from tabsearch.indexer import batches

tables_in, write_vectors = batches.tables_in, batches.write_vectors


def read_or_die(part, *others):
    if b"POISON" in part.data:
        os._exit(1)
    return tables_in(part, *others)


def write_or_hold(*arguments):
    try:
        Path("hold").rename("holding")
    except FileNotFoundError:
        pass
    else:
        Path("holding").write_text(str(os.getppid()))
        Path("holding").rename("held")
        while Path("held").exists():
            time.sleep(0.05)
    write_vectors(*arguments)


batches.tables_in, batches.write_vectors = read_or_die, write_or_hold
main()

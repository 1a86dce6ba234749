"""The command line."""

import logging
import os
import sys

from tabsearch.errors import TabsearchError, UsageError


def main() -> None:
    # Our matrices are small, and idle BLAS threads spin on the cores that the encoder needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from tabsearch.cli.app import app
    from tabsearch.cli.terminal import LogMessages, say

    logger = logging.getLogger("tabsearch")
    logger.addHandler(LogMessages())
    logger.setLevel(logging.INFO)
    try:
        app(prog_name="tabsearch")
    except (TabsearchError, OSError) as error:
        say(f"Error: {error}", "red")
        sys.exit(2 if isinstance(error, UsageError) else 1)

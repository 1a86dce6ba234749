"""The command line."""

import gc
import logging
import sys

from tabsearch.errors import TabsearchError, UsageError
from tabsearch.tuning import tune_this_process


def main() -> None:
    tune_this_process()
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
    finally:
        gc.freeze()  # Spares the collections on the way out, which take longer than a query.

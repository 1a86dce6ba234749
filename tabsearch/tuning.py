"""Settings for a process that is ours alone. A user's own program keeps its own."""

import gc
import os


def tune_this_process() -> None:
    """Call it before numpy is imported."""
    # Our matrices and texts are small, and idle threads spin on the cores that the encoder needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
    # Imports and tables make many objects and few cycles, so the default 700 wastes 5% of a run.
    gc.set_threshold(100_000)

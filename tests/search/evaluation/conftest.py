import json
import shutil

import pytest

from tabsearch.cli.evaluate import evaluate


@pytest.fixture
def suite_folder(examples, tmp_path):
    """A copy of the example suite, to change."""
    return shutil.copytree(examples / "suite", tmp_path / "suite")


@pytest.fixture
def run_eval(suite_folder, tmp_path):
    """Runs the command in this process, and gives the results by suite and system."""

    def run(systems, **options):
        evaluate([suite_folder], systems, tmp_path / "out", **options)
        results = json.loads((tmp_path / "out" / "results.json").read_text())
        return {(result["suite"], result["system"]): result for result in results}

    return run

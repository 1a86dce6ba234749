import pytest

from tabsearch.indexer.readers import csv

from . import fuzzer
from .targets import TARGETS


@pytest.mark.parametrize("name", TARGETS)
def test_changed_inputs_are_read_or_refused_without_a_fault(name, tmp_path):
    _, accepted, findings = fuzzer.fuzz(TARGETS[name], 0, tmp_path, count=25)
    assert findings == []
    assert accepted > 0


def spin(_):
    while True:
        pass


@pytest.mark.parametrize(
    ("read", "fault"),
    [(lambda _: [][0], "IndexError"), (lambda _: bytes(2**60), "MemoryError"), (spin, "Hang")],
)
def test_a_fault_in_a_reader_cannot_pass_for_a_damaged_file(read, fault, tmp_path, monkeypatch):
    monkeypatch.setattr(csv, "read", read)
    monkeypatch.setattr(fuzzer, "HANG_SECONDS", 0.1)
    _, _, (finding,) = fuzzer.fuzz(TARGETS["csv"], 0, tmp_path, count=1)
    assert finding.startswith(fault)
    assert (tmp_path / f"{finding}-a.csv").read_bytes()

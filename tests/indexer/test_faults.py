"""Killed commands, Ctrl-C, a full disk and a read-only folder lose nothing."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from tabsearch.errors import NotFoundError

from .surveys import fingerprint, in_process, start, write_corpus

KILLS = int(os.environ.get("TABSEARCH_TEST_KILLS", 4))


def captions_by_file(index):
    found = {}
    with suppress(NotFoundError):  # It was killed before there was an index.
        for hit in index.search("survey", k=500):
            assert len(index.table(hit.id).grid.rows) == 4
            found.setdefault(Path(hit.source).name, []).append(hit.caption)
        assert len(found) == index.status().sources
    return found


def test_a_killed_command_leaves_whole_files_and_running_it_again_gives_a_clean_run(tmp_path):
    corpus, earlier, path = tmp_path / "corpus", tmp_path / "earlier", tmp_path / "index"
    with in_process(earlier) as index:
        index.add(write_corpus(corpus, seed=1))
    write_corpus(corpus, seed=2)
    # The index to start from, the command, and how many files may be seen while it runs.
    cases = [
        (None, ("index", corpus), range(7)),
        (earlier, ("index", corpus), [6]),
        (earlier, ("remove", corpus / "3.jsonl", corpus / "4.jsonl"), [4, 6]),
        (earlier, ("reindex",), [6]),
    ]

    def launch(origin, command):
        shutil.rmtree(path, ignore_errors=True)
        if origin:
            subprocess.run(["cp", "-R", origin, path], check=True)  # It keeps files sparse.
        return start(*command, "--index", path), time.perf_counter()

    chance, clean_runs, killed = random.Random(0), {}, 0
    while killed < KILLS:
        origin, command, counts = cases[case := killed % len(cases)]
        if case not in clean_runs:
            process, began = launch(origin, command)
            process.communicate()
            with in_process(path) as index:
                clean_runs[case] = time.perf_counter() - began, fingerprint(index)
        seconds, expected = clean_runs[case]
        process, _ = launch(origin, command)
        time.sleep(chance.uniform(0.3, 1) * seconds)  # It spends the first part on imports.
        process.kill()
        process.communicate()  # Returns only when the worker processes have ended too.
        if process.returncode != -signal.SIGKILL:
            clean_runs[case] = 0.8 * seconds, expected
            continue
        killed += 1
        with in_process(path) as index:
            found = captions_by_file(index)
            assert len(found) in counts
            assert all(captions == captions[:1] * 12 for captions in found.values())
            again = {"index": index.add, "remove": index.remove}.get(command[0])
            with suppress(NotFoundError):  # The removal was complete.
                again(command[1:]) if again else index.reindex()
            assert fingerprint(index) == expected


def test_ctrl_c_keeps_the_files_that_are_done(tmp_path):
    corpus, path = write_corpus(tmp_path / "corpus", seed=1, files=60), tmp_path / "index"
    process = start("index", corpus, "--index", path)
    with in_process(path) as index:
        done = 0
        while not done and process.poll() is None:
            time.sleep(0.05)
            with suppress(NotFoundError):
                done = sum(source.live is not None for source in index.stores.catalog().sources())
        os.killpg(process.pid, signal.SIGINT)  # As a terminal does, to the workers too.
        _, message = process.communicate()
        assert process.returncode == 130
        assert "Traceback" not in message and "again" in message
        assert done <= index.status().sources < 60


def test_a_read_only_index_says_so_and_stays_whole(tmp_path):
    corpus, path = write_corpus(tmp_path / "corpus", seed=1, files=1), tmp_path / "index"
    with in_process(path) as index:
        index.add(corpus)
        expected = fingerprint(index)
    path.chmod(0o555)
    as_a_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    for command, index, cause in [
        (["remove", corpus], path, "read-only"),
        (["query", "otter"], path, "read-only"),
        (["index", corpus], path / "new", "Permission denied"),
    ]:
        arguments = [*as_a_user, sys.executable, "-m", "tabsearch", *command, "--index", index]
        done = subprocess.run(arguments, capture_output=True, text=True)
        assert done.returncode == 1
        assert done.stderr.startswith("Error: ") and cause in done.stderr
    path.chmod(0o755)
    with in_process(path) as index:
        assert fingerprint(index) == expected


@pytest.fixture
def small_disk(tmp_path):
    """A real file system of 600 MB, and the command that runs another where it is mounted."""
    (disk := tmp_path / "disk").mkdir()
    script = 'mount -t tmpfs -o size=600m none "$0" && echo mounted && read -r line'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, disk]
    if not shutil.which("unshare"):
        pytest.skip("needs Linux's unshare")
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("this system does not let a user mount a tmpfs")
        yield disk, ["nsenter", "--target", str(holder.pid), "--user", "--mount"]


def test_a_full_disk_says_so_and_loses_nothing(tmp_path, small_disk):
    disk, inside = small_disk
    corpus, path = write_corpus(tmp_path / "corpus", seed=1, files=2), disk / "index"

    def run(*arguments):
        command = [*inside, sys.executable, "-m", "tabsearch", *arguments, "--index", path]
        return subprocess.run(command, capture_output=True, text=True)

    def captions():
        done = run("query", "survey", "-k", "99", "--json")
        return [done.stdout.count(f'"caption":"Survey {seed}"') for seed in (1, 2)]

    assert run("index", corpus).returncode == 0
    write_corpus(corpus, seed=2, files=2)
    subprocess.run([*inside, "cp", "/dev/zero", disk / "filler"], capture_output=True)
    for command in (["index", corpus], ["reindex"]):
        done = run(*command)
        assert done.returncode == 1
        assert done.stderr.startswith("Error: ") and "is full" in done.stderr
    subprocess.run([*inside, "rm", disk / "filler"], check=True)
    assert captions() == [24, 0]
    assert run("index", corpus).returncode == 0
    assert captions() == [0, 24]

"""python -m tests.fuzz TARGET --seconds 600"""

import argparse
import resource
import sys
import time
from pathlib import Path

from .fuzzer import fuzz
from .targets import TARGETS

MEMORY_CAP = 2 * 1024**3
GRACE_SECONDS = 60

parser = argparse.ArgumentParser(prog="python -m tests.fuzz")
parser.add_argument("target", choices=TARGETS)
parser.add_argument("--seconds", type=int, default=60, help="of CPU time")
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--findings", type=Path, default=Path("build/fuzz"), help="a folder to save in")
parser.add_argument("--corpus", type=Path, help="a folder with more files to start from")
options = parser.parse_args()

target = TARGETS[options.target]
suffixes = {Path(name).suffix for name, _ in target.seeds()}
files = sorted(options.corpus.rglob("*")) if options.corpus else []
more_seeds = [(file.name, file.read_bytes()) for file in files if file.suffix in suffixes]
folder = options.findings / f"{options.target}-{options.seed}"
folder.mkdir(parents=True, exist_ok=True)

resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
# The timer cannot interrupt a loop inside a C library. This ends the process instead.
resource.setrlimit(resource.RLIMIT_CPU, (options.seconds + GRACE_SECONDS,) * 2)
start = time.process_time()
done, accepted, findings = fuzz(
    target, options.seed, folder, options.seconds, more_seeds=more_seeds
)
print(
    f"{options.target} seed={options.seed} cpu={time.process_time() - start:.0f}",
    f"cases={done} accepted={accepted} findings={len(findings)}",
    *findings,
)
sys.exit(bool(findings))

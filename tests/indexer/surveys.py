"""A small invented corpus, and ways to compare indexes of it."""

import json
import random
import subprocess
import sys

from tabsearch import Index
from tabsearch.settings import Settings

ANIMALS = ["otter", "heron", "mink", "badger", "stoat", "kestrel", "vole", "newt"]


def fingerprint(index):
    """What users can see of an index."""
    texts = index.search("otter counts", k=500)
    first = min(hit.id for hit in texts)
    others = [
        index.search(table=first, k=20),
        index.search(table=first, column=0, k=20),
        index.search(entity="otter", k=20),
    ]
    hits = [(h.id, h.column, h.text, h.score) for found in (texts, *others) for h in found]
    return index.status().vectors, hits


def write_corpus(folder, seed, files=6, tables=12):
    """Padding makes a few tables fill a batch, so that worker processes are used."""
    folder.mkdir(exist_ok=True)
    chance = random.Random(seed)
    for file in range(files):
        lines = []
        for number in range(tables):
            rows = "".join(
                f"<tr><td>{name}</td><td>{chance.randrange(99)}</td></tr>"
                for name in chance.sample(ANIMALS, 3)
            )
            html = f"<!--{' ' * 16_000}--><table><caption>Survey {seed}</caption>"
            html += f"<tr><th>Animal</th><th>Count</th></tr>{rows}</table>"
            lines.append(json.dumps({"id": f"t{file}-{number}", "html": html}))
        (folder / f"{file}.jsonl").write_text("\n".join(lines))
    return folder


def in_process(path):
    return Index(path, Settings(workers=1))


def start(*arguments):
    command = [sys.executable, "-m", "tabsearch", *map(str, arguments)]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, process_group=0)

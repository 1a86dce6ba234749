"""What is fuzzed. A target makes inputs, and checks one, which may raise only our own errors."""

import json
import tarfile
import tempfile
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tabsearch.benchmark.samples import zipped
from tabsearch.indexer.readers import Part, read_part, split_file
from tabsearch.models.metadata import Classifier
from tabsearch.table import Cell, Grid, Markup, Table
from tabsearch.table.blocks import Block, join_blocks, split_blocks
from tabsearch.table.conditions import parse_condition
from tabsearch.table.export import FORMATS
from tabsearch.table.prefilter import quantity_terms
from tabsearch.table.record import describe, from_record, to_record

from . import mutation, seeds
from .mutation import phrase

_MOST_CELLS = 200_000  # A few bytes can ask for millions, and the time for those is no hang.
CLASSIFIER = Classifier()
QUANTITIES = [
    *(text for row in seeds.ROWS for text in row),
    *("1.2 (95% CI 0.8 to 1.9)", "$1.5 million", "−3,5 °C", "12 mg/kg/day", "p ≤ .05", "1:30"),
    *("Weight (kg), median [IQR]", "£ thousands", "5–10 years", "1.5e-3", "(1,200)", "3 1/2 in"),
]
CONDITIONS = ["age > 1 year", "dose between 1 and 2.5 million mg", "men >= 10%", "cost < -$1,5"]


class Target(NamedTuple):
    seeds: Callable  # () -> [(name, data)]
    mutate: Callable  # (random, data) -> data
    check: Callable  # (name, data)


def check_document(name, data):
    for raw in read_part(Part(name, data)):
        check_grid(raw.grid)
        if raw.grid.height * raw.grid.width < _MOST_CELLS:
            for table in CLASSIFIER.classify(raw):
                check_table(table)


def check_container(name, data):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, name)).write_bytes(data)
        for part in split_file(path):
            part.member.encode()


def check_grid(grid):
    assert all(len(row) == grid.width for row in grid.rows)
    covered = sum(cell.row_span * cell.col_span for cell in grid.rich_cells())
    assert covered == len(grid.rich), "cells overlap"


def check_table(table):
    """Does what indexing and `inspect` do."""
    check_grid(table.grid)
    json.dumps(describe(table), allow_nan=False)
    quantity_terms(table)
    blocks = [Block.from_bytes(block.to_bytes()) for block in split_blocks(table)]
    assert join_blocks(blocks).grid.rows == table.grid.rows


def check_quantities(_, data):
    """The lines are a column header, a row header and the cells under them."""
    heading, label, *cells = [*data.decode(errors="replace").split("\n"), "", ""]
    rows = [["", heading], *([label, cell] for cell in cells)]
    table = Table(Grid.from_rows(rows), heading, header_rows=1, header_cols=1)
    check_table(table)
    parse_condition("age > 1 year").cells(table)


def check_condition(_, data):
    condition = parse_condition(data.decode(errors="surrogateescape"))
    condition.term_groups()
    condition.cells(Table(Grid.from_rows(seeds.ROWS), header_rows=1, header_cols=1))


def check_spans(_, data):
    raw = from_record(json.loads(data))
    for table in [raw, *CLASSIFIER.classify(raw)]:
        check_table(table)
        for cell in table.grid.cells():
            table.coordinates(cell.row, cell.col)
        for export in FORMATS.values():
            export(table).encode()
        table.to_pandas()


def random_table(random, depth=0):
    height, width = random.choice([1, 2, 3, 5, 8, 12]), random.randint(1, 6)
    texts = [
        "",
        "",
        *random.sample(QUANTITIES, 5),
        phrase(random).encode(errors="replace").decode(),
    ]
    free = {(row, col) for row in range(height) for col in range(width)}
    cells = []
    while free:
        row, col = min(free)
        cell = Cell(row, col, random.choice(texts), indent=random.choice([0, 0, 0, 2, 4]))
        if random.random() < 0.3:
            widest = next(n for n in range(1, width + 1) if (row, col + n) not in free)
            cell.row_span, cell.col_span = (
                random.randint(1, height - row),
                random.randint(1, widest),
            )
            cell.marks, cell.markup = random.choice(["", "a"]), Markup(random.randrange(128))
        if depth < 2 and random.random() < 0.02:
            cell.nested = (random_table(random, depth + 1),)
        cells.append(cell)
        free -= {(row + r, col + c) for r in range(cell.row_span) for c in range(cell.col_span)}
    header_rows, header_cols = random.randrange(height), random.randrange(width)
    groups = [row for row in range(header_rows, height) if random.random() < 0.2]
    table = Table(Grid.from_cells(cells), random.choice(texts), [random.choice(texts)])
    table.header_rows, table.header_cols, table.group_rows = header_rows, header_cols, groups
    return table


def new_grid(random, _):
    record = to_record(random_table(random)) | {"is_sheet": random.random() < 0.3}
    return json.dumps(record).encode()


def mutate_line(random, data):
    lines = data.split(b"\n")
    n = random.randrange(len(lines))
    text = random.choice([lines[n].decode(errors="replace"), random.choice(QUANTITIES)])
    lines[n] = mutation.mutate_text(random, text).encode(errors="replace")
    return b"\n".join(lines)


def mutate_container(random, data):
    """A tar header is passed over unless its checksum fits."""
    data = bytearray(mutation.mutate_bytes(random, data))
    for start in range(0, len(data) - tarfile.BLOCKSIZE, tarfile.BLOCKSIZE):
        if data.startswith(b"ustar", start + 257) and not data.startswith(zipfile.stringFileHeader):
            checksum = tarfile.calc_chksums(data[start : start + tarfile.BLOCKSIZE])[0]
            data[start + 148 : start + 156] = b"%06o\0 " % checksum
    return bytes(data)


def reader(make_seeds, mutate):
    return Target(make_seeds, mutate, check_document)


def package(name, members):
    return lambda: [(name, zipped(members))]


TARGETS = {
    "quantities": Target(
        partial(seeds.texts, ".txt", *("\n".join(QUANTITIES[n::7]) for n in range(7))),
        mutate_line,
        check_quantities,
    ),
    "grids": Target(lambda: [("a.grid", b"")], new_grid, check_spans),
    "pdf": reader(seeds.pdf, mutation.mutate_pdf),
    "html": reader(partial(seeds.texts, ".html", seeds.PAGE, seeds.TABLE), mutation.mutate_html),
    "xlsx": reader(seeds.xlsx, mutation.mutate_package),
    "conditions": Target(
        partial(seeds.texts, ".txt", *CONDITIONS), mutation.mutate_encoded, check_condition
    ),
    "jats": reader(partial(seeds.texts, ".xml", seeds.ARTICLE), mutation.mutate_markup),
    "csv": reader(seeds.csv, mutation.mutate_encoded),
    "ods": reader(package("a.ods", {"content.xml": seeds.SPREADSHEET}), mutation.mutate_package),
    "docx": reader(
        package("a.docx", {"word/document.xml": seeds.DOCUMENT, "word/styles.xml": seeds.STYLES}),
        mutation.mutate_package,
    ),
    "xls": reader(seeds.xls, mutation.mutate_biff),
    "containers": Target(seeds.containers, mutate_container, check_container),
    "json": reader(partial(seeds.texts, ".json", seeds.WDC, seeds.CORD19), mutation.mutate_json),
    "markdown": reader(partial(seeds.texts, ".md", seeds.MARKDOWN), mutation.mutate_encoded),
    "jsonl": reader(
        lambda: [("a.jsonl", record.encode()) for record in (seeds.RECORD, seeds.WDC)],
        mutation.mutate_json,
    ),
}

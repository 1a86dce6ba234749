import json
import string
from random import Random

import numpy as np
import pytest
import safetensors.numpy

from tabsearch.models.tabbin import DEFAULT_MODEL, Encoder
from tabsearch.table import Cell, Context, Grid, Table

SUBJECTS = {
    "fruit": ["apple", "pear", "plum", "cherry", "melon", "grape", "lemon", "fig"],
    "city": ["paris", "lima", "oslo", "cairo", "delhi", "quito", "rome", "accra"],
    "metal": ["iron", "tin", "gold", "zinc", "lead", "copper", "silver", "nickel"],
    "animal": ["cat", "dog", "horse", "goat", "sheep", "mouse", "otter", "wolf"],
}


@pytest.fixture(scope="session")
def encoder():
    return Encoder(DEFAULT_MODEL)


@pytest.fixture(scope="session", params=["cpu", "cuda"])
def device(request):
    import torch

    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("There is no GPU.")
    return request.param


@pytest.fixture(scope="session")
def make_table():
    def make(rows, header_rows=1, title="", **fields):
        grid = Grid.from_rows([list(row) for row in rows])
        return Table(grid, header_rows=header_rows, context=Context(title=title), **fields)

    return make


@pytest.fixture(scope="session")
def paper_table(make_table):
    """Table 1 of the TabBiN paper."""
    inner = make_table([["OS", "OS"], ["20.3 months", "15 months"], ["bevacizumab", "IFL"]])
    inner.grid = Grid.from_rows(inner.grid.rows, [Cell(0, 0, "OS", col_span=2)])
    rows = [["", "Tumor Location", "State", "Primary Efficacy"], ["Cancer", "Colon", "Florida", ""]]
    grid = Grid.from_rows(rows, [Cell(1, 3, "", nested=(inner,))])
    return Table(grid, header_rows=1, header_cols=1)


@pytest.fixture(scope="session")
def invented_tables(make_table):
    rng, tables = Random(0), []
    for number in range(60):
        names = rng.sample(sorted(SUBJECTS), 2)
        columns = [[name, *rng.sample(SUBJECTS[name], 4)] for name in names]
        columns.append(["time", *(f"{rng.randint(1, 99)} days" for _ in range(4))])
        rows, caption = zip(*columns, strict=True), " by ".join(names)
        tables.append(
            make_table(rows, title=f"report {number // 2}", caption=caption, id=str(number))
        )
    return tables


@pytest.fixture(scope="session")
def tiny_backbone(tmp_path_factory):
    """A random two-layer BERT, laid out as early ones are: gamma and beta, and only a vocab.txt."""
    folder, rng, hidden = tmp_path_factory.mktemp("backbone"), np.random.default_rng(0), 48
    characters = string.ascii_lowercase + string.digits
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters, *string.punctuation]
    words += [f"##{character}" for character in characters] + ["time", "days", "report", "by"]
    words += [word for name, values in SUBJECTS.items() for word in (name, *values)]
    (folder / "vocab.txt").write_text("\n".join(words))
    settings = {"hidden_size": hidden, "intermediate_size": 96, "num_attention_heads": 2}
    (folder / "config.json").write_text(json.dumps(settings | {"num_hidden_layers": 2}))

    sizes = {"word": len(words), "position": 512, "token_type": 2}
    weights = {
        f"embeddings.{name}_embeddings.weight": rng.normal(
            0, 1 if name == "word" else 0.1, (n, hidden)
        )
        for name, n in sizes.items()
    }
    norms = ["embeddings"]
    for layer in ("encoder.layer.0", "encoder.layer.1"):
        shapes = {f"attention.self.{part}": (hidden, hidden) for part in ("query", "key", "value")}
        shapes |= {"attention.output.dense": (hidden, hidden), "intermediate.dense": (96, hidden)}
        for name, shape in (shapes | {"output.dense": (hidden, 96)}).items():
            weights[f"{layer}.{name}.weight"] = rng.normal(0, 0.1, shape)
            weights[f"{layer}.{name}.bias"] = rng.normal(0, 0.1, shape[0])
        norms += [f"{layer}.attention.output", f"{layer}.output"]
    for norm in norms:
        weights[f"{norm}.LayerNorm.gamma"] = np.ones(hidden)
        weights[f"{norm}.LayerNorm.beta"] = np.zeros(hidden)
    named = {f"bert.{name}": array.astype(np.float32) for name, array in weights.items()}
    safetensors.numpy.save_file(named, folder / "model.safetensors")
    return folder


@pytest.fixture(scope="session")
def tiny_config(tiny_backbone):
    import torch

    from tabsearch.models.training.plan import PRESETS, on_backbone

    # Steps this small take far longer when threads wait for each other on a busy machine.
    torch.set_num_threads(1)
    return on_backbone(PRESETS["default"][0], str(tiny_backbone), "main")

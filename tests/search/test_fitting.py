import json

import numpy as np

from tabsearch.search.by_text import RANKER
from tabsearch.search.fitting import Contest, fit


def test_fitting_weighs_what_picks_the_winner():
    chance = np.random.default_rng(0)
    contests = []
    for _ in range(200):
        good, noise = chance.random((2, 10))
        winner = int(np.argmax(good + 0.1 * chance.random(10)))
        contests.append(Contest({"good": good, "noise": noise}, winner))
    weights = fit(contests)
    assert weights["good"] > 0.9 > 0.1 > abs(weights["noise"])


def test_the_command_gives_the_weights_that_the_shipped_ranker_has(cli, example_index, tmp_path):
    texts = ["rainfall in March", "wheat yield", "shelf life of vaccines"]
    pairs = [{"text": text, "table": example_index.search(text)[0].id} for text in texts]
    (tmp_path / "pairs.jsonl").write_text("\n".join(map(json.dumps, pairs)))
    done = cli("train", "ranker", tmp_path / "pairs.jsonl", "--index", example_index.settings.index)
    assert done.lines[0].keys() == json.loads(RANKER.read_text()).keys()
    assert done.lines[0]["bm25_of_best"] > 0

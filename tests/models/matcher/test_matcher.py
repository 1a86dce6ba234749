import json
from random import Random

import numpy as np
import pytest
from typer.testing import CliRunner

from tabsearch.cli.app import app
from tabsearch.errors import ModelError, UsageError
from tabsearch.models.matcher.evidence import Rarity, word_overlap
from tabsearch.models.matcher.network import Matcher
from tabsearch.models.matcher.records import Pair, read_pairs, to_record
from tabsearch.models.tabbin.torch_runner import SegmentModels
from tabsearch.models.training import matcher as fitting


def labelled(rng, count):
    """Only the word "wolf" makes another product. Any other extra word does not."""
    for _ in range(count):
        name = f"{rng.choice(['iron', 'gold', 'zinc'])} pen {rng.randint(100, 999)}"
        extra = rng.choice(["apple", "melon", "wolf"])
        yield {
            "left": {"name": name},
            "right": {"title": f"{name} {extra}", "price": None},
            "match": extra != "wolf",
        }


@pytest.fixture(scope="module")
def trained(tmp_path_factory, tiny_config):
    folder, rng = tmp_path_factory.mktemp("matcher"), Random(0)
    SegmentModels(tiny_config).save_additions(folder)
    tiny_config.save(folder)
    for name, count in (("train", 300), ("test", 60)):
        (folder / f"{name}.jsonl").write_text("\n".join(map(json.dumps, labelled(rng, count))))
    command = f"train matcher {folder}/train.jsonl --test {folder}/test.jsonl --model {folder}"
    done = CliRunner().invoke(
        app, [*command.split(), "-o", f"{folder}/out"], catch_exceptions=False
    )
    return folder, {line["split"]: line for line in map(json.loads, done.stdout.splitlines())}


def test_a_saved_matcher_has_learnt_what_word_overlap_cannot_tell(trained):
    folder, reports = trained
    assert reports["valid"]["pairs"] == pytest.approx(60, abs=2)
    assert reports["test"]["f1"] > 0.95
    matcher, pairs = Matcher.load(folder / "out"), read_pairs(folder / "test.jsonl")
    assert fitting.quality(matcher.probabilities(pairs) >= matcher.threshold, pairs).f1 > 0.95
    assert matcher.classify(pairs).argmax(1).tolist() == [pair.match for pair in pairs]


def test_match_uses_the_trained_matcher(trained, tmp_path):
    (tmp_path / "a.csv").write_text("name,stock\ngold pen 512,\nzinc pen 730,\n")
    (tmp_path / "b.csv").write_text("title,price\ngold pen 512 wolf,\ngold pen 512 melon,\n")
    command = f"match {tmp_path}/a.csv {tmp_path}/b.csv --json --all --matcher {trained[0]}/out"
    done = CliRunner().invoke(app, command.split(), catch_exceptions=False)
    found = [json.loads(line) for line in done.stdout.splitlines()]
    assert [m["right"][0] for m in found if m["left_row"] == 1] == ["gold pen 512 melon"]


def test_a_folder_without_a_matcher_is_refused(tmp_path):
    with pytest.raises(ModelError, match="does not hold a tabsearch matcher"):
        Matcher.load(tmp_path)


def test_pairs_of_one_label_are_refused(tmp_path):
    pairs = [Pair(to_record(["a"]), to_record(["a"]), True)] * 9
    with pytest.raises(UsageError, match="both matches and mismatches"):
        fitting.train_matcher(pairs, pairs, tmp_path, epochs=1)


def test_f1_is_that_of_the_match_class():
    pairs = [Pair((), (), match) for match in (True, True, True, False, False)]
    found = fitting.quality(np.array([True, False, False, True, False]), pairs)
    assert found == pytest.approx((0.4, 0.5, 1 / 3))


def test_codes_agree_across_punctuation_and_letter_case():
    def overlap(left, right):
        return word_overlap(to_record([left]), to_record([right]), Rarity({}))

    assert (
        overlap("Denon DP-29F", "denon dp29f") > 0.9 > 0.6 > overlap("Denon DP-29F", "denon dp300")
    )

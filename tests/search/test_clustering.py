import numpy as np
import pytest

from tabsearch.errors import UsageError
from tabsearch.search.blocking import NEIGHBOURS, nearest_neighbours
from tabsearch.search.clustering import communities


def blobs(count, size):
    chance = np.random.default_rng(0)
    points = np.repeat(chance.normal(size=(count, 48)), size, axis=0)
    points += 0.5 * chance.normal(size=points.shape)
    return (points / np.linalg.norm(points, axis=1, keepdims=True)).astype(np.float32)


def test_blocking_finds_the_neighbours_that_exact_search_finds():
    points = blobs(100, 30)
    cosines = points @ points.T
    np.fill_diagonal(cosines, -1)
    exact = np.argsort(-cosines, axis=1)[:, :NEIGHBOURS]
    found, _ = nearest_neighbours(points)
    assert np.mean([np.isin(a, b).mean() for a, b in zip(exact, found, strict=True)]) > 0.98


@pytest.mark.parametrize(("count", "size"), [(1, 1), (2, 3), (40, 12)])
def test_separate_groups_become_separate_clusters(count, size):
    groups = communities(*nearest_neighbours(blobs(count, size)), threshold=0.6)
    assert sorted(map(sorted, groups)) == np.arange(count * size).reshape(count, size).tolist()


def test_drugs_cluster_apart_from_side_effects(example_index):
    clusters = [{m.text for m in each.members} for each in example_index.cluster("entities")]
    (drugs,) = (names for names in clusters if "Bevacizumab" in names)
    assert "Capecitabine" in drugs and "Nausea" not in drugs


def test_examples_seed_a_cluster_with_a_label(cli, example_index, examples):
    at = ("--index", example_index.settings.index)
    (found,) = cli("cluster", "tables", "--like", examples / "example.html", "--json", *at).lines
    captions = " ".join(member["caption"] for member in found["members"])
    assert "Adverse events" in captions and "toxicity" in captions and "Harvest" not in captions
    assert found["label"]
    assert "Adverse event" in cli("cluster", "columns", *at).stdout
    with pytest.raises(UsageError):
        example_index.cluster("columns", like=[examples / "example.html"])

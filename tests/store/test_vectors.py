"""The contract of Vectors. Every implementation passes the same tests."""

from contextlib import closing

import numpy as np
import pytest

from tabsearch.errors import StoreError
from tabsearch.settings import Settings
from tabsearch.store.opening import open_vectors

from .servers import on_servers

SIZES = {"tables": 1500, "columns": 8, "entities": 8}


def unit_vectors(count, size):
    vectors = np.random.default_rng(0).normal(size=(count, size)).astype(np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@pytest.fixture(params=["embedded", "server"])
def settings(request, tmp_path):
    if request.param == "embedded":
        return Settings(index=tmp_path)
    url = request.getfixturevalue("qdrant_url")
    return on_servers(url, url)  # No catalog is opened.


@pytest.fixture
def vectors(settings):
    vectors = open_vectors(settings, "first")
    vectors.create(SIZES)
    yield vectors
    vectors.close()
    open_vectors(settings, "first").destroy()


def test_a_key_has_one_vector_in_each_collection_until_it_is_deleted(vectors):
    first, second, third = unit_vectors(3, 8)
    vectors.upsert("columns", ["t#0", "naïve 中"], np.stack([first, second]))
    vectors.upsert("columns", ["t#0"], third[None])
    vectors.upsert("entities", ["t#0"], first[None])
    found = vectors.get("columns", ["t#0", "naïve 中", "absent"])
    assert found.keys() == {"t#0", "naïve 中"}
    assert found["t#0"] == pytest.approx(third, abs=1e-2)
    vectors.delete("columns", ["t#0", "absent"])
    vectors.delete("columns", [])
    assert [vectors.count(name) for name in SIZES] == [0, 1, 1]
    assert list(vectors.search("columns", third, 5)) == ["naïve 中"]
    assert vectors.get("columns", []) == vectors.search("tables", unit_vectors(1, 1500)[0], 5) == {}


def test_a_search_gives_the_nearest_keys_with_their_cosines(vectors):
    stored = unit_vectors(50, 8)
    keys = [f"k{n}" for n in range(50)]
    vectors.upsert("columns", keys, stored)
    vectors.flush()
    vectors.optimize()
    cosines = dict(zip(keys, (stored @ stored[0]).tolist(), strict=True))
    nearest = sorted(keys, key=cosines.get, reverse=True)
    found = vectors.search("columns", stored[0], 5)
    assert list(found) == nearest[:5]
    assert found == pytest.approx({key: cosines[key] for key in nearest[:5]}, abs=1e-2)
    assert list(vectors.search("columns", stored[0], 5, exact=True)) == nearest[:5]
    far = nearest[-3:]
    assert list(vectors.search("columns", stored[0], 9, {*far, "absent"})) == far
    assert list(vectors.search("columns", stored[0], 2, far)) == far[:2]
    assert vectors.search("columns", stored[0], 0, set()) == {}
    assert vectors.search("columns", stored[0], 5, []) == {}


def test_more_can_be_written_at_once_than_fits_in_one_request(vectors):
    stored = unit_vectors(2100, 1500)  # 36 MB of JSON.
    vectors.upsert("tables", [f"k{n}" for n in range(2100)], stored)
    assert vectors.count("tables") == 2100
    assert vectors.get("tables", ["k2099"])["k2099"] == pytest.approx(stored[-1], abs=1e-3)


def test_a_generation_outlasts_closing_and_its_loss_is_an_error(settings, vectors):
    (vector,) = unit_vectors(1, 8)
    vectors.upsert("columns", ["k"], vector[None])
    vectors.close()
    other = open_vectors(settings, "second")
    other.create(SIZES)
    assert other.count("columns") == 0
    other.destroy()
    with closing(open_vectors(settings, "first")) as again:
        assert again.count("columns") == 1
    with closing(open_vectors(settings, "second")) as lost, pytest.raises(StoreError):
        lost.search("columns", vector, 5)

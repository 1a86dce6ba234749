import numpy as np

from tabsearch.store.embedded import vectors
from tabsearch.store.records import COLLECTIONS


def test_a_graph_is_built_in_a_copy_and_loses_no_point(tmp_path, monkeypatch):
    monkeypatch.setattr(vectors, "_MAX_UNINDEXED", 1000)
    points = np.random.default_rng(0).normal(size=(3000, 64)).astype(np.float32)
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    writer, reader = vectors.EdgeVectors(tmp_path), vectors.EdgeVectors(tmp_path)
    writer.create(dict.fromkeys(COLLECTIONS, 64))
    writer.upsert("tables", [str(number) for number in range(len(points))], points)
    assert list(reader.search("tables", points[7], 1)) == ["7"]
    (tmp_path / "tables.copy-abandoned").mkdir()
    writer.optimize()
    with reader._shard("tables") as shard:
        assert shard.info().indexed_vectors_count == 3000
    writer.delete("tables", ["7"])
    writer.upsert("tables", ["new"], points[7:8])
    assert list(reader.search("tables", points[7], 1)) == ["new"]
    assert reader.count("tables") == 3000
    assert [path.name for path in sorted(tmp_path.iterdir()) if path.is_dir()] == sorted(
        COLLECTIONS
    )
    writer.close()
    reader.close()

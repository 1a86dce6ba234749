import numpy as np
import pytest

from tabsearch.errors import UsageError
from tabsearch.search.matching import CANDIDATES, MAX_ROWS, block, match_rows
from tabsearch.table import Grid, Table

OURS = """id,Product,Price
1,Denon DP-29F turntable,150
2,Logitech Harmony 890 remote control,335
3,Oak dining table,420
4,Logitech Harmony 650 remote control,80
"""
THEIRS = """No;Maker;Item
1;LOGITECH;Harmony 650 universal remote
2;Bosch;Cordless drill 18V
3;Denon;DP29F analog turntable [bold]\x1b[2J
4;LOGITECH;Harmony 890 universal remote
"""


def table(*names):
    return Table(Grid.from_rows([["name"], *([name] for name in names)]), header_rows=1)


def test_match_pairs_the_rows_that_describe_one_thing(cli, tmp_path):
    (tmp_path / "a.csv").write_text(OURS)
    (tmp_path / "b.csv").write_text(THEIRS)
    found = cli("match", "a.csv", "b.csv", "--json", cwd=tmp_path).lines
    assert [(match["left_row"], match["right_row"]) for match in found] == [(1, 3), (2, 4), (4, 1)]
    assert found[0]["left"] == ["1", "Denon DP-29F turntable", "150"]
    drawn = cli("match", "a.csv", "b.csv", cwd=tmp_path).stdout
    assert "[bold]" in drawn
    assert "\x1b" not in drawn


def test_a_row_matches_only_its_best_unless_all_are_asked_for():
    left, right = table("Ada Lovelace", ""), table("Lovelace, Ada K.", "Ada Lovelace", "")
    assert [(match.left, match.right) for match in match_rows(left, right)] == [(1, 2)]
    assert [match.right for match in match_rows(left, right, one_to_one=False)] == [2, 1]
    assert match_rows(left, table()) == []


def test_blocking_keeps_each_vectors_nearest_on_the_other_side():
    rng = np.random.default_rng(0)
    left, right = rng.normal(size=(1500, 8)), rng.normal(size=(40, 8))
    pairs, scores = block(left, right), left @ right.T
    assert set(enumerate(scores.argmax(axis=1))) <= set(pairs)
    assert {(a, b) for b, a in enumerate(scores.argmax(axis=0))} <= set(pairs)
    assert len(pairs) <= CANDIDATES * (len(left) + len(right))


def test_a_table_past_the_limit_is_refused():
    with pytest.raises(UsageError, match="at most 50,000"):
        match_rows(table(*["a"] * (MAX_ROWS + 1)), table("a"))

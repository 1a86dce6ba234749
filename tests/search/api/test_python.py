"""The Python API, as a notebook uses it."""

import pandas as pd

from tabsearch import read_tables


def test_a_dataframe_finds_the_table_that_it_was_made_from(example_index, examples):
    table = read_tables(examples / "corpus" / "colorectal-trial.html")[3]
    frame = table.to_pandas()
    assert isinstance(frame.columns, pd.MultiIndex)

    hit = example_index.search(table=frame)[0]

    assert hit.caption == table.caption
    pd.testing.assert_frame_equal(example_index.table(hit.id).to_pandas(), frame)


def test_a_table_displays_with_its_spans_and_its_markup_as_text(tmp_path):
    file = tmp_path / "a.html"
    file.write_text(
        "<table><caption>&lt;script>a()&lt;/script></caption><tr><th>Drug<th colspan=2>Dose"
        "<tr><td>&lt;b>A<td>1<td>2<tr><td>B<td>3<td>4</table>"
    )
    html = read_tables(file)[0]._repr_html_()
    assert 'colspan="2"' in html
    assert "&lt;script&gt;a()" in html
    assert "&lt;b&gt;A" in html


def test_a_long_table_displays_only_its_start(tmp_path):
    file = tmp_path / "a.csv"
    file.write_text("Name,Size\n" + "".join(f"item {n},{n}\n" for n in range(500)))
    html = read_tables(file)[0]._repr_html_()
    assert "The first 100 of 501 rows" in html
    assert "item 100" not in html

from tabsearch.table import Markup

TEXT = """---
title: "Screening"
---
## Accuracy

Quantity | Definition | Estimate
:--|:--|--:
**Sensitivity** | P(positive \\| ill) | 0.92[^a]
Area (m^2^) | | 3<br>4

Table: Test accuracy {#tbl:accuracy}

```text
| only | code |
|------|------|
| not  | data |
```
"""


def test_a_pipe_table_reads_as_rendered(read):
    (table,) = read("a.md", TEXT)
    assert table.grid.rows[1:] == [
        ["Sensitivity", "P(positive | ill)", "0.92"],
        ["Area (m^2)", "", "3 4"],
    ]
    assert table.grid.cell(1, 2).marks == "a"
    assert table.grid.cell(0, 0).markup & Markup.THEAD
    assert table.caption == "Test accuracy"
    assert (table.context.title, table.context.section) == ("Screening", "Accuracy")


def test_an_html_table_in_markdown_is_found(read):
    (table,) = read("a.md", "Text\n\n<table><tr><th>a<th>b<tr><td>1<td>2</table>\n")
    assert table.grid.rows == [["a", "b"], ["1", "2"]]

import pytest

from tabsearch.errors import UsageError
from tabsearch.models.typer import load_typer
from tabsearch.table.cell_types import CellType
from tabsearch.table.quantity import parse_quantity

EXAMPLES = {
    CellType.TEXT: ["", "Total", "International", "Diagnosis", "Frank discussion of all the risks"],
    CellType.NUMERIC: ["12", "0.604", "7 (26.9%)", "45%"],
    CellType.RANGE: ["18–65", "<0.001", "20.3 ± 4.1", "0.8 (0.6–1.1)"],
    CellType.MEASUREMENT: ["5 mg", "$12"],
    CellType.DATE: ["1998", "March 4, 2005", "2001-09-11", "1977–78"],
    CellType.IDENTIFIER: ["BRCA1", "NM_033439", "007"],
    CellType.PERSON: ["Maria Lindqvist", "Chen et al., 2014", "J. R. Okafor"],
    CellType.PLACE: ["Côte d’Ivoire", "Quincy, Illinois"],
    CellType.ORGANIZATION: ["University of Texas", "Acme Corp."],
    CellType.DISEASE: ["Nausea", "Hyperkalaemia", "Colorectal cancers"],
    CellType.DRUG: ["Bevacizumab", "METFORMIN (n = 21)"],
    CellType.CHEMICAL: ["Linoleic acid", "Limonene"],
    CellType.VACCINE: ["BNT162b2", "Measles vaccine"],
    CellType.TREATMENT: ["Radiotherapy", "Laparoscopic cholecystectomy"],
}


def types_of(typer, *texts):
    return typer.cell_types(texts, [parse_quantity(text) for text in texts])


@pytest.mark.parametrize("cell_type", CellType)
def test_each_of_the_fourteen_types_is_recognised(cell_type):
    texts = EXAMPLES[cell_type]
    assert types_of(load_typer(), *texts) == [cell_type] * len(texts)


def test_a_number_in_a_header_is_typed_like_one_in_the_body():
    assert load_typer().cell_types(["0.5", "5 mg"], [None, None]) == [
        CellType.NUMERIC,
        CellType.MEASUREMENT,
    ]


def test_own_terms_add_to_the_shipped_ones_and_overrule_them(tmp_path):
    (tmp_path / "Drugs.TXT").write_text("# Ours\n\nZorbex Forte\nlithium\n", encoding="utf-8-sig")
    found = types_of(load_typer(tmp_path), "zorbex-forte tablets", "Lithium", "Aspirin", "Ours")
    assert found == [CellType.DRUG, CellType.DRUG, CellType.DRUG, CellType.TEXT]


def test_the_name_changes_with_the_terms_but_not_with_their_order(tmp_path):
    names = []
    for content in ("alpha\nbeta", "beta\nalpha", "alpha"):
        (tmp_path / "drug.txt").write_text(content)
        names.append(load_typer(tmp_path).name)
    assert names[0] == names[1]
    assert len({load_typer().name, *names}) == 3


def test_a_bad_term_list_is_refused_with_the_cause(tmp_path):
    with pytest.raises(UsageError, match="not a folder of term lists"):
        load_typer(tmp_path / "missing")
    (tmp_path / "drug.txt").write_bytes("é".encode("utf-16"))
    with pytest.raises(UsageError, match="as UTF-8"):
        load_typer(tmp_path)
    (tmp_path / "animals.txt").write_text("cat")
    with pytest.raises(UsageError, match=r"named after a cell type.*vaccine\.txt"):
        load_typer(tmp_path)

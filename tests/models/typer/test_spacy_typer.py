from importlib.util import find_spec

import pytest

from tabsearch.errors import ModelError
from tabsearch.models.typer import load_typer
from tabsearch.table import Grid, Table
from tabsearch.table.cell_types import CellType

needs_bio = pytest.mark.skipif(not find_spec("scispacy"), reason="needs the bio extra")


@pytest.fixture
def model(tmp_path):
    """A spaCy pipeline on disk, with the labels of scispaCy's models."""
    import spacy

    nlp = spacy.blank("en")
    labels = {"Kuru": "DISEASE", "Aspirin": "PERSON", "Zorbex": "SIMPLE_CHEMICAL"}
    patterns = [{"label": label, "pattern": text} for text, label in labels.items()]
    nlp.add_pipe("entity_ruler").add_patterns(patterns)
    nlp.to_disk(tmp_path)
    return str(tmp_path)


@needs_bio
def test_a_model_types_the_cells_that_the_rules_leave_as_text(model):
    texts = ["Kuru", "Zorbex", "Aspirin", "Far from any Kuru at all"]
    expected = [CellType.DISEASE, CellType.CHEMICAL, CellType.DRUG, CellType.TEXT]
    assert load_typer(spacy_model=model).cell_types(texts, [None] * 4) == expected


@needs_bio
def test_the_detector_adds_abbreviations_that_the_rules_miss(model):
    table = Table(Grid([]), "Levels of interleukin 6 (il6)", ["OS, overall survival"])
    assert load_typer().abbreviations(table) == {"OS": "overall survival"}
    assert load_typer(spacy_model=model).abbreviations(table) == {
        "OS": "overall survival",
        "il6": "interleukin 6",
    }


@pytest.mark.skipif(not find_spec("en_core_web_sm"), reason="needs spaCy's en_core_web_sm")
@needs_bio
def test_a_model_loads_by_name_and_is_recorded():
    typer = load_typer(spacy_model="en_core_web_sm")
    assert "en_core_web_sm-" in typer.name
    assert typer.cell_types(["Barack Obama"], [None]) == [CellType.PERSON]


def test_a_missing_extra_or_model_is_named():
    cause = "no_such_model" if find_spec("scispacy") else r"\.\[bio\]"
    with pytest.raises(ModelError, match=cause):
        load_typer(spacy_model="no_such_model")

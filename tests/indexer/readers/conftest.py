import io

import pytest

from tabsearch.indexer.readers import Part, read_part


@pytest.fixture(scope="session")
def read():
    """Reads bytes or text as a file of some name."""

    def read(name, data):
        return read_part(Part(name, data.encode() if isinstance(data, str) else data))

    return read


@pytest.fixture(scope="session")
def saved():
    """The bytes of a workbook or document made with its usual library."""

    def saved(document):
        data = io.BytesIO()
        document.save(data)
        return data.getvalue()

    return saved

"""Small records to put into a catalog."""

from tabsearch.store.records import Document, Entry, Revision, Source, StoredTable


def revision(id):
    return Revision(id=id, digest="d", reading="r", stamp="s")


def source(path, live=None, pending=None, **others):
    live, pending = (name and revision(name) for name in (live, pending))
    return Source(root="root", path=path, live=live, pending=pending, **others)


def table(key, revision="r1", *, path="a", id=None, text="", quantities="", columns=()):
    """Each of `columns` is a list of entities, which are also its members."""
    entry = Entry(key, id or key, "root", path, revision, f"Caption {key}", 2, len(columns), 1)
    terms = {"text": text, "quantities": quantities}
    documents = [Document(f"{key}/0", terms, b"\x00\xff" + key.encode(), b"body " + key.encode())]
    for name, entities in zip(entry.column_keys, columns, strict=True):
        terms = {"column": "*", "members": " ".join(entities)}
        documents.append(Document(name, terms, b"", b"[]", list(entities)))
    return StoredTable(entry, documents)

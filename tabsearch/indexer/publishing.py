"""Swaps a file's old tables for its new ones, once all its parts are written."""

from collections.abc import Sequence
from dataclasses import dataclass

from tabsearch.indexer.planning import abandon, retire
from tabsearch.indexer.report import Verdict
from tabsearch.indexer.stores import View
from tabsearch.store.protocols import Catalog
from tabsearch.store.records import Source

_OVERTAKEN = "another command replaced, removed or gave up this file while it was being indexed"


@dataclass(slots=True)
class Ending:
    """What is known of a file once it has been split to its end."""

    root: str
    path: str
    revision: str
    file: str  # As the user knows it.
    parts: int = 0
    cause: str | None = None  # Why it broke off.


def publish(view: View, endings: Sequence[Ending]) -> dict[str, Verdict]:
    """The verdict on each revision, but for those that lack a part, which stay pending.

    Only a source's pending revision is ever published, so an older one cannot replace a newer.
    Call it while holding `Catalog.writing`.
    """
    if not endings:
        return {}
    view.vectors.flush()
    found = view.catalog.sources({(ending.root, ending.path) for ending in endings})
    sources = {(source.root, source.path): source for source in found}
    verdicts = {
        ending.revision: verdict
        for ending in endings
        if (verdict := _decide(view.catalog, sources.get((ending.root, ending.path)), ending))
    }
    view.catalog.put_sources(found)
    return verdicts


def _decide(catalog: Catalog, source: Source | None, ending: Ending) -> Verdict | None:
    if source and source.live and source.live.id == ending.revision:
        return Verdict(ending.file, source.live.problems, source.live.tables)
    if not (source and source.pending and source.pending.id == ending.revision):
        return Verdict(ending.file, [_OVERTAKEN], failed=True)
    revision, outcomes = source.pending, catalog.outcomes(ending.revision)
    if len(outcomes) < ending.parts and not ending.cause:
        return None
    revision.tables = sum(outcome.tables for outcome in outcomes)
    revision.problems = [problem for outcome in outcomes for problem in outcome.problems]
    if ending.cause or (revision.problems and not revision.tables):
        abandon(source)
        problems = [ending.cause] if ending.cause else revision.problems
        return Verdict(ending.file, problems, failed=True)
    source.pending = None
    retire(source)
    source.live, source.stale = revision, True
    return Verdict(ending.file, revision.problems, revision.tables)

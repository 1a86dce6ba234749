"""Adding, removing and re-encoding: every change to an index."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from tabsearch.errors import ModelError, NotFoundError, TabsearchError
from tabsearch.indexer.batches import Prepared, Task, failed, prepare, write, write_vectors
from tabsearch.indexer.batching import Batch, batches
from tabsearch.indexer.entities import refresh_entities
from tabsearch.indexer.files import absolute, printable
from tabsearch.indexer.planning import Change, Planner, abandon, retire
from tabsearch.indexer.pool import run_alone, run_jobs
from tabsearch.indexer.publishing import publish
from tabsearch.indexer.report import Progress, Report
from tabsearch.indexer.roots import is_under
from tabsearch.indexer.stores import Stores, View
from tabsearch.indexer.sweeping import sweep
from tabsearch.indexer.toolkit import Toolkit
from tabsearch.models.tabbin import DEFAULT_MODEL, TableVectors, fingerprint
from tabsearch.store.chunking import chunks
from tabsearch.store.records import Entry
from tabsearch.table import Table

_REINDEX_BATCH = 100


def add(
    stores: Stores, paths: Sequence[Path], prune: bool, model: Path | None, progress: Progress
) -> Report:
    """Does the work on this machine's cores."""
    report = Report()
    with stores.catalog(create=True).writing():
        view, changes = begin(stores, paths, prune, model, report)
        if changes:
            view.toolkit.encoder.prepare()
        total = sum(change.size for change in changes)
        work, jobs = partial(_prepare_batch, view.toolkit), batches(view.catalog, changes)
        for batch, results in run_jobs(work, jobs, stores.settings.workers):
            if isinstance(results, Exception):
                results = _salvage(view.toolkit, batch.tasks, results)
            write(view, results)
            report.count(publish(view, batch.endings).values())
            progress(batch.position, total)
        sweep(view)
    return report


def begin(
    stores: Stores, paths: Sequence[Path], prune: bool, model: Path | None, report: Report
) -> tuple[View, list[Change]]:
    """Gives each new or changed file a pending revision. Call it while holding the write lock."""
    view = _view_with_model(stores, model)
    planner = Planner(view.manifest, view.catalog.sources(), view.toolkit.reading, report)
    plan = planner.plan([absolute(path) for path in paths], prune)
    if plan.changes:
        view.manifest.typer = view.toolkit.typer.name
    stores.save(view.manifest)
    view.catalog.put_sources(plan.updates)
    return view, plan.changes


def _view_with_model(stores: Stores, model: Path | None) -> View:
    generation = stores.manifest().generation
    if generation is None:
        with stores.new_generation(model or DEFAULT_MODEL):
            pass
    elif model and fingerprint(model) != generation.model:
        raise ModelError(
            "The index was made with another model, and vectors of two models cannot mix. "
            f"Move it over with `tabsearch reindex --model {model}`."
        )
    stores.discard_spare()
    return stores.view()


def _prepare_batch(toolkit: Toolkit, batch: Batch) -> list[Prepared]:
    return prepare(toolkit, batch.tasks)


def _salvage(toolkit: Toolkit, tasks: Sequence[Task], error: Exception) -> list[Prepared]:
    """Halves a batch that crashed until the part to blame is alone, so that the run goes on."""
    if isinstance(error, TabsearchError):
        raise error
    results = []
    for half in chunks(tasks, (len(tasks) + 1) // 2):
        again = run_alone(partial(prepare, toolkit), half)
        if not isinstance(again, Exception):
            results.extend(again)
        elif len(half) > 1:
            results.extend(_salvage(toolkit, half, again))
        else:
            results.append(failed(half[0], f"reading it crashed ({type(again).__name__})"))
    return results


def remove(stores: Stores, paths: Sequence[Path]) -> int:
    """Drops the sources at or under some paths, and returns how many."""
    with stores.catalog().writing():
        view = stores.view()
        sources = {view.manifest.locate(s.root, s.path): s for s in view.catalog.sources()}
        doomed = {}
        for path in paths:
            place = printable(absolute(path))
            found = {name: source for name, source in sources.items() if is_under(name, place)}
            if not found:
                raise NotFoundError(f"The index has no source at or under {place}.")
            doomed.update(found)
        view.catalog.put_sources([retire(source) for source in doomed.values()])
        sweep(view)
    return len(doomed)


def reindex(stores: Stores, model: Path | None, progress: Progress) -> int:
    """Encodes the stored tables into new vectors, and returns how many."""
    with stores.catalog().writing():
        sources = stores.catalog().sources()
        for source in sources:
            abandon(source)  # Their finished parts would have no vectors.
        stores.catalog().put_sources(sources)
        live = [source.live for source in sources if source.live]
        revisions, done = [revision.id for revision in live], 0
        with stores.new_generation(model or DEFAULT_MODEL) as view:
            view.toolkit.encoder.prepare()
            entries = chunks(view.catalog.scan(revisions), _REINDEX_BATCH)
            jobs = ((batch, [view.table(entry) for entry in batch]) for batch in entries)
            work = partial(_encode, view.toolkit)
            for (batch, _), encoded in run_jobs(work, jobs, stores.settings.workers):
                if isinstance(encoded, Exception):
                    raise encoded
                write_vectors(view.vectors, batch, encoded)
                done += len(batch)
                progress(done, sum(revision.tables for revision in live))
            refresh_entities(view, revisions, only_added=True)
            view.vectors.optimize()
        sweep(stores.view())
    return done


def _encode(toolkit: Toolkit, job: tuple[list[Entry], list[Table]]) -> list[TableVectors]:
    return toolkit.encoder.encode_tables(job[1])

"""Moves every open job along. Some worker does this each second, so the submitter may leave."""

import logging
from bisect import bisect_left
from dataclasses import replace

from tabsearch.errors import TabsearchError
from tabsearch.indexer.cluster.broker import TEND_QUEUE, TEND_TASK, Broker
from tabsearch.indexer.cluster.jobs import parcel_number
from tabsearch.indexer.cluster.ledger import JobLedger, Ledger
from tabsearch.indexer.publishing import Ending, publish
from tabsearch.indexer.stores import Stores
from tabsearch.indexer.sweeping import sweep

logger = logging.getLogger(__name__)

_LEASE = "tending"
_EVERY_SECONDS = 1.0


def ask_for_tending(broker: Broker) -> None:
    is_under_way = broker.are_leased([_LEASE])[0] or broker.queued(TEND_QUEUE)
    if not is_under_way and broker.is_due(_LEASE, _EVERY_SECONDS):
        broker.send(TEND_TASK, TEND_QUEUE)


def tend(stores: Stores, broker: Broker) -> None:
    with broker.lease([_LEASE]) as is_mine:
        for job in Ledger(broker).open_jobs() if is_mine else []:
            try:
                _tend(stores, broker, job)
            except TabsearchError as error:
                logger.warning("Job %s must wait: %s", job.job.id, error)
                job.complain(error)


def _tend(stores: Stores, broker: Broker, job: JobLedger) -> None:
    # Work moves from the submitter to parcels to ended files. Read in that order, none is missed.
    is_sent = not job.is_being_sent()
    parcels = job.parcels()
    if not broker.queued(job.job.recipe.queue):
        for name in job.unattended(parcels):
            job.send(name)
    if endings := _whole_files(job):
        with stores.catalog().writing():
            verdicts = publish(stores.view(), endings)
        job.settle([ending.revision for ending in endings], verdicts)
    if is_sent and not parcels:
        with stores.catalog().writing():
            sweep(stores.view())
        job.close()
        Ledger(broker).forget_old_jobs()
        logger.info("Job %s is finished", job.job.id)


def _whole_files(job: JobLedger) -> list[Ending]:
    files = job.ended()
    # Read after the files, so that every parcel of theirs had been added by then.
    waiting = sorted(map(parcel_number, job.parcels()))
    doomed = job.doomed()
    return [
        replace(file.ending, cause=doomed.get(file.ending.revision, file.ending.cause))
        for file in files
        if bisect_left(waiting, file.first) == bisect_left(waiting, file.last + 1)
    ]

"""How the servers, the workers and the jobs are doing. It answers whichever of them are down."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from typing import Literal

from tabsearch.errors import StoreError
from tabsearch.indexer.cluster.broker import Broker
from tabsearch.indexer.cluster.jobs import Presence
from tabsearch.indexer.cluster.ledger import JobLedger, Ledger
from tabsearch.indexer.cluster.submitting import hindrance
from tabsearch.indexer.report import Report
from tabsearch.settings import Settings
from tabsearch.store.servers.elastic import Elastic
from tabsearch.store.servers.vectors import Qdrant

# An interrupted job lost its submitter before all was sent. `index` takes it up again.
JobState = Literal["sending", "working", "done", "interrupted"]


@dataclass(slots=True)
class ServerHealth:
    name: str
    is_up: bool
    detail: str


@dataclass(slots=True)
class JobStatus:
    id: str
    paths: list[str]
    state: JobState
    files: int
    finished: int  # Files, stored or not.
    tables: int
    parcels: int  # Waiting, or being worked on.
    failures: list[str]
    hindrance: str | None


@dataclass(slots=True)
class ClusterStatus:
    servers: list[ServerHealth] = field(default_factory=list)
    workers: list[Presence] = field(default_factory=list)
    jobs: list[JobStatus] = field(default_factory=list)


def cluster_status(settings: Settings) -> ClusterStatus:
    status = ClusterStatus()
    status.servers.append(_probe("catalog", lambda: _catalog(settings)))
    status.servers.append(_probe("vectors", lambda: _vectors(settings)))
    if settings.redis_url:
        status.servers.append(_probe("queue", lambda: _queue(settings, status)))
    return status


def _probe(name: str, describe: Callable[[], str]) -> ServerHealth:
    try:
        return ServerHealth(name, True, describe())
    except StoreError as error:
        return ServerHealth(name, False, str(error))


def _catalog(settings: Settings) -> str:
    with closing(Elastic(settings)) as elastic:
        version = elastic.request("GET", "/")["version"]
        colour = elastic.request("GET", "/_cluster/health")["status"]
    product = "OpenSearch" if version.get("distribution") == "opensearch" else "Elasticsearch"
    detail = f"{product} {version['number']} at {settings.elasticsearch_url}, {colour}"
    if colour == "red":
        raise StoreError(f"{detail}: some of its shards are missing")
    return detail


def _vectors(settings: Settings) -> str:
    qdrant = Qdrant(settings)
    with closing(qdrant.client):
        qdrant.call(qdrant.client.get_collections)  # Unlike the version, this needs the key.
        return f"Qdrant {qdrant.call(qdrant.client.info).version} at {settings.qdrant_url}"


def _queue(settings: Settings, status: ClusterStatus) -> str:
    """Also fills in the workers and the jobs."""
    with closing(Broker(settings)) as broker:
        about, ledger = broker.call(lambda redis: redis.info()), Ledger(broker)
        status.workers = ledger.workers()
        status.jobs = [_job_status(ledger, job) for job in ledger.jobs()]
    return f"Redis {about['redis_version']} at {broker.address}, {about['used_memory_human']} used"


def _job_status(ledger: Ledger, entry: JobLedger) -> JobStatus:
    job, is_open, report = entry.job, entry.is_open(), Report()
    report.count(entry.verdicts().values())
    finished = report.files + report.failed
    state: JobState
    if is_open:
        state = "sending" if entry.is_being_sent() else "working"
    else:
        state = "done" if finished == job.files else "interrupted"
    return JobStatus(
        id=job.id,
        paths=job.paths,
        state=state,
        files=job.files,
        finished=finished,
        tables=report.tables,
        parcels=len(entry.parcels()),
        failures=sorted(map(str, report.problems)),
        hindrance=hindrance(ledger, entry) if is_open else None,
    )

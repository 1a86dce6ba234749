"""What is left of each job, in Redis. Any step here may be repeated, and each is atomic.

It is no source of truth: if Redis loses it, the catalog still knows which parts are done.
"""

import json
from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple

from redis.client import Pipeline

from tabsearch.indexer.cluster.broker import INDEX_TASK, Broker
from tabsearch.indexer.cluster.jobs import Job, Parcel, Presence, SentFile, to_json
from tabsearch.indexer.report import Verdict
from tabsearch.store.chunking import slices

_PIECE_BYTES = 4_000_000  # A part may have hundreds of megabytes, too many for one timeout.
_CLOSED_JOBS_KEPT = 10
_WORKING_STATE = ("parcels", "ended", "doomed", "error")


class History(NamedTuple):
    """Of one parcel."""

    crashes: int = 0  # Attempts that began, and neither finished nor stopped for a known cause.
    has_written: bool = False  # Some of its tables may be in the stores.


class Ledger:
    def __init__(self, broker: Broker) -> None:
        self.broker = broker

    def job(self, id: str) -> "JobLedger | None":
        data = self.broker.call(lambda r: r.hget(self.broker.key("jobs"), id))
        return JobLedger(self.broker, Job.from_json(data)) if data else None

    def open_jobs(self) -> list["JobLedger"]:
        ids = self.broker.call(lambda r: r.smembers(self.broker.key("open")))
        return [job for id in sorted(ids) if (job := self.job(id.decode()))]

    def jobs(self) -> list["JobLedger"]:
        """The open ones and the last few others, oldest first."""
        records = self.broker.call(lambda r: r.hgetall(self.broker.key("jobs")))
        return [JobLedger(self.broker, Job.from_json(records[id])) for id in sorted(records)]

    def forget_old_jobs(self) -> None:
        for job in [job for job in self.jobs() if not job.is_open()][:-_CLOSED_JOBS_KEPT]:
            job.forget()

    def announce(self, worker: Presence) -> None:
        key, seconds = self.broker.key("worker", worker.name), self.broker.settings.lease_seconds
        self.broker.call(lambda r: r.set(key, to_json(worker), ex=seconds))

    def workers(self) -> list[Presence]:
        pattern = self.broker.key("worker", "*")
        found = self.broker.call(
            lambda r: [r.get(key) for key in sorted(set(r.scan_iter(pattern, count=10_000)))]
        )
        return [Presence(**json.loads(data)) for data in found if data]


class JobLedger:
    def __init__(self, broker: Broker, job: Job) -> None:
        self.job, self._broker = job, broker

    def _key(self, *names: str) -> str:
        return self._broker.key("job", self.job.id, *names)

    def _hash(self, name: str) -> dict[str, bytes]:
        found = self._broker.call(lambda r: r.hgetall(self._key(name)))
        return {field.decode(): value for field, value in found.items()}

    # The submitter's side.

    def sending(self) -> AbstractContextManager[bool]:
        """The job stays open while this is held."""
        return self._broker.lease([self.job.id])

    def is_being_sent(self) -> bool:
        return self._broker.are_leased([self.job.id])[0]

    def is_open(self) -> bool:
        return bool(self._broker.call(lambda r: r.sismember(self._broker.key("open"), self.job.id)))

    def add(self, parcel: Parcel) -> None:
        """Also opens the job, each time, so that it outlives a Redis that has lost its data."""

        def fill(commands: Pipeline) -> None:
            commands.hset(self._broker.key("jobs"), self.job.id, to_json(self.job))
            commands.sadd(self._broker.key("open"), self.job.id)
            self._store(commands, parcel, History())

        self._broker.atomically(fill)
        self.send(parcel.name)

    def _store(self, commands: Pipeline, parcel: Parcel, history: History) -> None:
        self._remove(commands, parcel.name)
        for piece in slices(parcel.to_bytes(), _PIECE_BYTES):
            commands.rpush(self._key("parcel", parcel.name), piece)
        commands.set(self._key("history", parcel.name), to_json(history))
        commands.hset(self._key("parcels"), parcel.name, str(parcel.size))

    def _remove(self, commands: Pipeline, name: str) -> None:
        commands.delete(self._key("parcel", name), self._key("history", name))
        commands.hdel(self._key("parcels"), name)

    def send(self, name: str) -> None:
        """At most once in a lease."""
        if self._broker.is_due(f"{self.job.id}/{name}", self._broker.settings.lease_seconds):
            self._broker.send(INDEX_TASK, self.job.recipe.queue, self.job.id, name)

    def parcels(self) -> dict[str, int]:
        """Those that are not done, with their sizes."""
        return {name: int(size) for name, size in self._hash("parcels").items()}

    # A worker's side.

    def working_on(self, name: str) -> AbstractContextManager[bool]:
        return self._broker.lease([f"{self.job.id}/{name}"])

    def unattended(self, names: Collection[str]) -> list[str]:
        leased = self._broker.are_leased([f"{self.job.id}/{name}" for name in names])
        return [name for name, is_leased in zip(names, leased, strict=True) if not is_leased]

    def load(self, name: str) -> tuple[Parcel, History] | None:
        def fill(commands: Pipeline) -> None:
            commands.lrange(self._key("parcel", name), 0, -1)
            commands.get(self._key("history", name))

        pieces, history = self._broker.atomically(fill)
        if not pieces:
            return None
        return Parcel.from_bytes(b"".join(pieces)), History(*json.loads(history))

    def note(self, name: str, history: History) -> None:
        self._broker.call(lambda r: r.set(self._key("history", name), to_json(history), xx=True))

    def split(self, parcel: Parcel, history: History) -> None:
        singles = parcel.split()

        def fill(commands: Pipeline) -> None:
            self._remove(commands, parcel.name)
            for single in singles:
                self._store(commands, single, History(0, history.has_written))

        self._broker.atomically(fill)
        for single in singles:
            self.send(single.name)

    def finish(self, parcel: Parcel, doomed: Mapping[str, str]) -> None:
        """`doomed` gives the revisions that must not be published, each with the cause."""

        def fill(commands: Pipeline) -> None:
            is_still_there = commands.exists(self._key("history", parcel.name))
            commands.multi()
            if is_still_there:
                self._remove(commands, parcel.name)
                commands.delete(self._key("error"))
                for file in parcel.files:
                    commands.hset(self._key("ended"), file.ending.revision, to_json(file))
                for revision, cause in doomed.items():
                    commands.hset(self._key("doomed"), revision, to_json(cause))

        self._broker.atomically(fill, self._key("history", parcel.name))

    def complain(self, error: Exception) -> None:
        """Tells whoever waits for the job what holds it up."""
        seconds = 2 * self._broker.settings.lease_seconds
        self._broker.call(lambda r: r.set(self._key("error"), to_json(str(error)), ex=seconds))

    def complaint(self) -> str | None:
        data = self._broker.call(lambda r: r.get(self._key("error")))
        return json.loads(data) if data else None

    # The side of whoever tends the job.

    def ended(self) -> list[SentFile]:
        """The files whose last parcel is done. Earlier ones may not be."""
        return [SentFile.from_record(json.loads(data)) for data in self._hash("ended").values()]

    def doomed(self) -> dict[str, str]:
        return {revision: json.loads(cause) for revision, cause in self._hash("doomed").items()}

    def settle(self, revisions: Sequence[str], verdicts: Mapping[str, Verdict]) -> None:
        def fill(commands: Pipeline) -> None:
            commands.hdel(self._key("ended"), *revisions)
            for revision, verdict in verdicts.items():
                commands.hset(self._key("verdicts"), revision, to_json(verdict))

        self._broker.atomically(fill)

    def verdicts(self) -> dict[str, Verdict]:
        found = self._hash("verdicts")
        return {revision: Verdict(**json.loads(data)) for revision, data in found.items()}

    def close(self) -> None:
        """Unless there is work in it after all."""
        work = (self._key("parcels"), self._key("ended"))

        def fill(commands: Pipeline) -> None:
            has_work = commands.exists(*work)
            commands.multi()
            if not has_work:
                commands.srem(self._broker.key("open"), self.job.id)
                commands.delete(*map(self._key, _WORKING_STATE))

        self._broker.atomically(fill, *work)

    def forget(self) -> None:
        def fill(commands: Pipeline) -> None:
            commands.hdel(self._broker.key("jobs"), self.job.id)
            commands.delete(self._key("verdicts"))

        self._broker.atomically(fill)

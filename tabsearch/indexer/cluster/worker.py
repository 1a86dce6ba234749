"""The Celery worker: a parent that takes messages, and child processes that hold the models."""

import logging
import os
import shutil
import socket
import subprocess
import sys
from collections.abc import Callable
from contextlib import closing, suppress
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

from billiard.process import current_process
from celery import bootsteps, signals
from loky import cpu_count

from tabsearch.errors import ModelError, NotFoundError, StoreError, UsageError
from tabsearch.indexer.cluster.broker import INDEX_TASK, TEND_TASK, Broker
from tabsearch.indexer.cluster.jobs import Job, Presence, Recipe
from tabsearch.indexer.cluster.ledger import Ledger
from tabsearch.indexer.cluster.tending import ask_for_tending, tend
from tabsearch.indexer.cluster.working import work_on
from tabsearch.indexer.stores import Stores
from tabsearch.indexer.toolkit import Toolkit
from tabsearch.models.tabbin import DEFAULT_MODEL, fingerprint
from tabsearch.settings import Settings

logger = logging.getLogger(__name__)

Device = Literal["auto", "cpu", "cuda"]

_TICK_SECONDS = 0.5
_PARCEL_SECONDS = 3600  # Then its process is killed, which counts as a crash.
_COUNT_GPUS = "import torch; print(torch.cuda.device_count())"


def run_worker(settings: Settings, device: Device, model: Path | None) -> int:
    """Works until it is told to stop, and returns the exit code."""
    with closing(Broker(settings)) as broker:
        broker.call(lambda redis: redis.ping())
        if model:
            _require_model(settings, model)
        worker = _Worker(broker, _count_gpus(device), model)
        os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
        return worker.run()


def _require_model(settings: Settings, model: Path) -> None:
    own = fingerprint(model)
    with closing(Stores(settings)) as stores, suppress(NotFoundError):
        generation = stores.manifest().generation
        if generation and generation.model != own:
            raise ModelError(
                f"The index was made with model {generation.model}, and {model} is {own}. "
                "Without --model a worker uses the index's own."
            )


def _count_gpus(device: Device) -> int:
    """Asks in another process, since a child cannot use CUDA once its parent has."""
    gpus = 0
    if device != "cpu" and find_spec("torch") and (device == "cuda" or shutil.which("nvidia-smi")):
        probe = subprocess.run([sys.executable, "-P", "-c", _COUNT_GPUS], capture_output=True)
        gpus = int(probe.stdout) if probe.returncode == 0 else 0
    if device == "cuda" and not gpus:
        raise UsageError("--device cuda needs a GPU, and a build of torch with CUDA.")
    return gpus


class _Worker:
    def __init__(self, broker: Broker, gpus: int, model: Path | None) -> None:
        self._broker, self._settings, self._gpus = broker, broker.settings, gpus
        self._name = f"{socket.gethostname()}-{os.getpid()}"
        self._processes = self._settings.workers or gpus or cpu_count()
        self._device = "cuda" if gpus else "cpu"
        self._model = fingerprint(model) if model else None
        self._reading = Toolkit(self._settings, model or DEFAULT_MODEL).reading
        self._refused: list[str] = []

    def run(self) -> int:
        app = self._broker.celery
        app.task(self._index, name=INDEX_TASK, time_limit=_PARCEL_SECONDS, shared=False)
        app.task(self._tend, name=TEND_TASK, shared=False)
        app.steps["consumer"].add(_every_tick(self._broker, self._attend))
        signals.setup_logging.connect(_set_up_logging)
        self._broker.patience = 0  # The parent's event loop must not wait.
        logger.info("Worker %s: %d × %s", self._name, self._processes, self._device)
        worker = app.Worker(
            hostname=self._name,
            pool="prefork",
            concurrency=self._processes,
            quiet=True,
            redirect_stdouts=False,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        )
        worker.start()
        return worker.exitcode or 0

    def _attend(self, consumer: Any) -> None:
        """In the parent: listens to the queues of the jobs that it can do, and to no others."""
        ledger = Ledger(self._broker)
        with suppress(StoreError):  # The next tick tries again.
            jobs = [each.job for each in ledger.open_jobs()]
            for job in jobs:
                if job.recipe == self._recipe_for(job):
                    consumer.add_task_queue(job.recipe.queue)
                elif job.id not in self._refused:
                    own = self._recipe_for(job)
                    logger.warning("Refusing job %s: it needs %s, not %s", job.id, job.recipe, own)
            self._refused = [job.id for job in jobs if job.recipe != self._recipe_for(job)]
            ledger.announce(Presence(self._name, self._processes, self._device, self._refused))
            if jobs:
                ask_for_tending(self._broker)

    def _recipe_for(self, job: Job) -> Recipe:
        """The catalog keeps a copy of the index's model, so by default any model will do."""
        return Recipe(self._model or job.recipe.model, self._reading)

    @cached_property
    def _child(self) -> tuple[Stores, Broker]:
        """Made in each child on first use. The children take the GPUs in turn."""
        device = f"cuda:{current_process().index % self._gpus}" if self._gpus else None
        return Stores(self._settings, device), Broker(self._settings, self._settings.retry_seconds)

    def _index(self, job: str, parcel: str) -> None:
        self._run(work_on, job, parcel)

    def _tend(self) -> None:
        self._run(tend)

    def _run(self, task: Callable[..., None], *arguments: str) -> None:
        try:
            task(*self._child, *arguments)
        except StoreError as error:  # Redis is away. The task is sent again when it is back.
            logger.warning("%s", error)


def _every_tick(broker: Broker, action: Callable[[Any], None]) -> type:
    class Ticker(bootsteps.StartStopStep):
        """Celery starts it anew whenever it has connected again."""

        requires = ("celery.worker.consumer.tasks:Tasks",)
        timer = None

        def start(self, consumer: Any) -> None:
            self.pulse = broker.lone_connection()
            self.timer = consumer.timer.call_repeatedly(_TICK_SECONDS, self.tick, (consumer,))

        def tick(self, consumer: Any) -> None:
            # A busy worker overlooks a restart of Redis, loses an acknowledgement, and never takes
            # another message. The error that this raises makes Celery connect afresh.
            self.pulse.ping()
            action(consumer)

        def stop(self, consumer: Any) -> None:
            if self.timer:
                self.timer.cancel()
                self.pulse.close()

        shutdown = stop

    return Ticker


def _set_up_logging(**_: object) -> None:
    """In place of Celery's own setup, which would print our messages twice."""
    for name in ("celery", "kombu"):
        logging.getLogger(name).addHandler(logging.StreamHandler())

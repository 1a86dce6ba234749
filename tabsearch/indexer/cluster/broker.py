"""Redis: its connection, the Celery queues on it, and leases."""

import secrets
import ssl
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any, TypeVar
from urllib.parse import urlsplit

import redis
from celery import Celery
from kombu.exceptions import OperationalError
from redis.backoff import NoBackoff
from redis.client import Pipeline
from redis.retry import Retry

from tabsearch.errors import StoreError, UsageError
from tabsearch.settings import Settings
from tabsearch.store.servers.failures import BRIEFLY, failure, persist
from tabsearch.store.servers.leases import renewing

Result = TypeVar("Result")

INDEX_TASK = "tabsearch.index"
TEND_TASK = "tabsearch.tend"
TEND_QUEUE = "tending"

_POLL_SECONDS = 0.05
_TAKE = """
for _, key in ipairs(KEYS) do
    local holder = redis.call("GET", key)
    if holder and holder ~= ARGV[1] then return 0 end
end
for _, key in ipairs(KEYS) do redis.call("SET", key, ARGV[1], "EX", ARGV[2]) end
return 1
"""
_GIVE_BACK = """
for _, key in ipairs(KEYS) do
    if redis.call("GET", key) == ARGV[1] then redis.call("DEL", key) end
end
"""


class Broker:
    def __init__(self, settings: Settings, patience: float = BRIEFLY) -> None:
        """`patience` is for how many seconds a command waits for Redis to come back."""
        if settings.redis_url is None:
            raise UsageError("Workers need Redis. Set TABSEARCH_REDIS_URL.")
        self.settings, self.patience = settings, patience
        self._url = settings.redis_url.get_secret_value()
        address = urlsplit(self._url)
        self.address = f"{address.scheme}://{address.netloc.rpartition('@')[2]}"
        self._timeouts = dict.fromkeys(
            ["socket_timeout", "socket_connect_timeout"], settings.timeout_seconds
        )
        self._tls: dict[str, Any] = {}
        if address.scheme == "rediss":
            self._tls = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
            self._tls["ssl_ca_certs"] = settings.ca_file and str(settings.ca_file)
        self._redis = self._connect()

    def _connect(self, **options: Any) -> redis.Redis:
        no_retry = Retry(NoBackoff(), 0)
        options |= self._timeouts | self._tls
        return redis.Redis.from_url(self._url, retry=no_retry, **options)

    def lone_connection(self) -> redis.Redis:
        """A pool mends its connections in silence. This one raises after any break."""
        return self._connect(single_connection_client=True)

    def key(self, *names: str) -> str:
        return ":".join([self.settings.namespace, *names])

    def call(self, action: Callable[[Any], Result], patience: float | None = None) -> Result:
        """Gives the action a Redis client. It may be repeated, so that must do no harm."""
        name = f"Redis at {self.address}"

        def attempt() -> Result:
            try:
                return action(self._redis)
            except (redis.AuthenticationError, redis.exceptions.NoPermissionError) as error:
                raise failure(name, 401, error) from error
            except redis.RedisError as error:
                raise failure(name, None, error) from error

        return persist(attempt, self.patience if patience is None else patience)

    def atomically(self, fill: Callable[[Pipeline], object], *watched: str) -> list[Any]:
        """The replies to the commands that `fill` queues. It reruns if a watched key changes."""
        if watched:
            return self.call(lambda client: client.transaction(fill, *watched))

        def run(client: redis.Redis) -> list[Any]:
            with client.pipeline() as commands:
                fill(commands)
                return commands.execute()

        return self.call(run)

    @contextmanager
    def lease(self, names: Sequence[str], wait: bool = False) -> Iterator[bool]:
        """Takes all of the names or none, and says which. They lapse if this process dies."""
        seconds = self.settings.lease_seconds
        arguments = [len(names), *(self.key("lease", name) for name in names), secrets.token_hex(8)]

        def take(patience: float | None = None) -> bool:
            return self.call(lambda r: bool(r.eval(_TAKE, *arguments, seconds)), patience)

        while not take():
            if not wait:
                yield False
                return
            time.sleep(_POLL_SECONDS)
        try:
            with renewing(lambda: take(0), seconds):
                yield True
        finally:
            with suppress(StoreError):
                self.call(lambda r: r.eval(_GIVE_BACK, *arguments), 0)

    def are_leased(self, names: Sequence[str]) -> list[bool]:
        keys = [self.key("lease", name) for name in names]
        return [holder is not None for holder in self.call(lambda r: r.mget(keys))] if keys else []

    def is_due(self, name: str, seconds: float) -> bool:
        """True for one caller in so many seconds."""
        key, milliseconds = self.key("due", name), round(seconds * 1000)
        return bool(self.call(lambda r: r.set(key, 1, nx=True, px=milliseconds)))

    def queued(self, queue: str) -> int:
        return self.call(lambda r: r.llen(self.key("celery", queue)))

    def send(self, task: str, queue: str, *arguments: str) -> None:
        """A message that is lost is sent again by whoever tends the job."""
        with suppress(OperationalError, redis.RedisError):
            self.celery.send_task(task, arguments, queue=queue, retry=False)

    @cached_property
    def celery(self) -> Celery:
        app = Celery("tabsearch", set_as_current=False)
        app.conf.update(
            # Not `broker_url`, which another project's CELERY_BROKER_URL would override.
            broker_read_url=self._url,
            broker_write_url=self._url,
            broker_use_ssl=self._tls,
            broker_transport_options={"global_keyprefix": self.key("celery", ""), **self._timeouts},
            broker_connection_max_retries=None,
            broker_connection_retry_on_startup=True,
            accept_content=["json"],
            task_serializer="json",
            task_ignore_result=True,
            task_default_queue=TEND_QUEUE,
            task_acks_late=True,
            task_reject_on_worker_lost=True,
            worker_prefetch_multiplier=1,
            worker_enable_remote_control=False,
            worker_cancel_long_running_tasks_on_connection_loss=False,
        )
        return app

    def close(self) -> None:
        if "celery" in self.__dict__:
            self.celery.close()
        self._redis.close()

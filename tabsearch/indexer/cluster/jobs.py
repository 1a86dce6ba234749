"""Jobs, their parcels, and the workers that take them."""

import json
import zlib
from dataclasses import asdict, dataclass, field

from tabsearch.identity import digest
from tabsearch.indexer.batches import Task
from tabsearch.indexer.publishing import Ending
from tabsearch.indexer.readers import Part
from tabsearch.models.tabbin.config import FORMAT as MODEL_FORMAT
from tabsearch.store.records import FORMAT_VERSION


@dataclass(frozen=True, slots=True)
class Recipe:
    """All that decides what is made of a file. Each has a queue of its own."""

    model: str  # Its fingerprint.
    reading: str  # The versions of the readers, the classifier and the typer.
    formats: str = f"{FORMAT_VERSION}/{MODEL_FORMAT}"

    @property
    def queue(self) -> str:
        return f"parcels-{digest(self.model, self.reading, self.formats, size=6)}"

    def __str__(self) -> str:
        return f"model {self.model}, reading {self.reading}, formats {self.formats}"


@dataclass(frozen=True, slots=True)
class Job:
    """One run of `index`."""

    id: str  # Later jobs sort later.
    paths: list[str]
    files: int
    recipe: Recipe

    @classmethod
    def from_json(cls, data: bytes) -> "Job":
        record = json.loads(data)
        return cls(**record | {"recipe": Recipe(**record["recipe"])})


@dataclass(frozen=True, slots=True)
class Presence:
    """A running worker."""

    name: str
    processes: int
    device: str
    refused: list[str]  # The open jobs whose recipe is not its own.


@dataclass(frozen=True, slots=True)
class SentFile:
    """A file whose parts are in the parcels numbered `first` to `last`."""

    ending: Ending
    first: int
    last: int

    @classmethod
    def from_record(cls, record: dict) -> "SentFile":
        return cls(Ending(**record["ending"]), record["first"], record["last"])


@dataclass(slots=True)
class Parcel:
    """A batch on its way to a worker. It holds the parts' bytes, so no disk need be shared."""

    name: str  # Its number in the job, such as "12", or "12.3" for one part of that.
    tasks: list[Task]
    files: list[SentFile] = field(default_factory=list)  # Those that end in it.

    @property
    def size(self) -> int:
        return sum(len(task.part.data) for task in self.tasks)

    def split(self) -> list["Parcel"]:
        singles = [Parcel(f"{self.name}.{n}", [task]) for n, task in enumerate(self.tasks)]
        singles[-1].files = self.files
        return singles

    def to_bytes(self) -> bytes:
        """A line of JSON, and then the parts' bytes as they are."""
        record = asdict(self)
        for task in record["tasks"]:
            task["part"]["data"] = len(task["part"]["data"])
        pieces = [to_json(record), b"\n", *(task.part.data for task in self.tasks)]
        return zlib.compress(b"".join(pieces), level=1)

    @classmethod
    def from_bytes(cls, packed: bytes) -> "Parcel":
        head, _, data = zlib.decompress(packed).partition(b"\n")
        record, tasks, start = json.loads(head), [], 0
        for task in record["tasks"]:
            end = start + task["part"]["data"]
            tasks.append(Task(**task | {"part": Part(**task["part"] | {"data": data[start:end]})}))
            start = end
        return cls(record["name"], tasks, list(map(SentFile.from_record, record["files"])))


def parcel_number(name: str) -> int:
    return int(name.partition(".")[0])


def to_json(value: object) -> bytes:
    """Not with orjson, which refuses the surrogates of a file name that is not valid Unicode."""
    return json.dumps(value, default=asdict).encode()

"""Files of training examples: one JSON object a line, plain or xz-compressed."""

import lzma
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from tabsearch.errors import UnreadableError

Line = TypeVar("Line", bound=BaseModel)


def read_lines(path: Path, shape: type[Line]) -> list[Line]:
    found = []
    try:
        with (lzma.open if path.suffix.lower() == ".xz" else open)(
            path, "rt", encoding="utf-8-sig"
        ) as file:
            for line in file:
                found.append(shape.model_validate_json(line) if line.strip() else None)
    except ValidationError as error:
        first = error.errors()[0]
        cause = ": ".join([*map(str, first["loc"][:2]), first["msg"]])
        raise UnreadableError(f"{path}, line {len(found) + 1}: {cause}") from error
    except (OSError, EOFError, UnicodeError, lzma.LZMAError) as error:
        raise UnreadableError(f"{path}: {getattr(error, 'strerror', '') or error}") from error
    return [line for line in found if line is not None]

"""Deterministic names for things."""

from hashlib import blake2b


def digest(*parts: object, size: int = 10) -> str:
    """`size` bytes, in hexadecimal, that depend on every part and on their order."""
    text = "\0".join(map(str, parts))
    return blake2b(text.encode(errors="backslashreplace"), digest_size=size).hexdigest()

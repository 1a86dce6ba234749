"""Every error that tabsearch raises on purpose. Each message is written for the user."""


class TabsearchError(Exception):
    """The base of them all."""


class UsageError(TabsearchError):
    """The request itself is wrong."""


class NotFoundError(TabsearchError):
    """No such index, table or source."""


class OutdatedError(NotFoundError):
    """A writer replaced or removed something while it was being read."""

    def __init__(self, message: str = "The index changed during the request. Try again.") -> None:
        super().__init__(message)


class UnreadableError(TabsearchError):
    """A file cannot be read. The message gives the cause; whoever reports it adds the name."""


class UnsupportedError(UnreadableError):
    """No reader knows this kind of file."""


class ModelError(TabsearchError):
    """A model is missing, damaged or not the one that made the index."""


class StoreError(TabsearchError):
    """The index cannot be opened, read or written."""

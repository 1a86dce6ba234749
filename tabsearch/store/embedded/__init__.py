"""The stores that live in one folder and need no server."""

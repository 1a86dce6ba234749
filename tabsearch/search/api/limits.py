"""What one request may ask of the server. docs/rest.md states them."""

from tabsearch.indexer.readers.limits import MAX_DOCUMENT_BYTES, MB

MAX_K = 1000
MAX_CONDITIONS = 20
MAX_BODY_BYTES = 16 * MB  # Of every request but the upload of a document.
MAX_UPLOAD_BYTES = MAX_DOCUMENT_BYTES
MAX_EXAMPLE_CELLS = 1_000_000
MAX_EXAMPLE_SECONDS = 30
MAX_NAME_BYTES = 200
MAX_OPEN_JOBS = 64
MAX_WAIT_SECONDS = 60

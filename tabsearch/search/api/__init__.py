"""The REST API and the search page."""

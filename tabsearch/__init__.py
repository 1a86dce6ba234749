"""A search engine for tables."""

"""The catalog and the vectors."""

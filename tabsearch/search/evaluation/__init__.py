"""Compares retrieval systems on labelled suites."""

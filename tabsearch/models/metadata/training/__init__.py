"""Trains and measures the metadata classifier. It needs the `train` extra."""

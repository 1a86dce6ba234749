"""Measures the speed of every command, for `tabsearch benchmark`."""

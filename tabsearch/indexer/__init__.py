"""From files to stored tables."""

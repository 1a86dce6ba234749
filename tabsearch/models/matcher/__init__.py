"""Entity matching: whether two rows describe the same thing."""

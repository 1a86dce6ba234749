"""Language models, at an endpoint or on this machine, and answers from tables."""

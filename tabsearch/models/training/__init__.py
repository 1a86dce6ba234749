"""Training for the encoder and the matcher. It needs the `train` extra."""

"""The metadata classifier and the TabBiN encoder."""

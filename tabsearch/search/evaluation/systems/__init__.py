"""The systems that `eval` compares. `names.py` lists them."""

"""The optimizer: one module per pass, listed in `pipeline.py`."""

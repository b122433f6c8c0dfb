"""Python and NumPy to IR, by abstract interpretation of bytecode. `translate.py` is the way in."""

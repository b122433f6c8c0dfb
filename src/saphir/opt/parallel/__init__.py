"""The passes that give parallel loops their meaning. `ir/parallel.py` says how they are written."""

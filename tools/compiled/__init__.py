"""The compiled build, which `setup.py` runs. docs/install.md describes it."""

"""Runs the commands and snippets of the README and the manual. docs/writing.md has the rules."""

"""The rule language: its reader, and the generator that turns rules into matchers."""

"""HSAIL, the portable GPU language of the HSA Foundation."""

"""Measures the speed of code, compile time and memory of saphir beside gcc and clang."""

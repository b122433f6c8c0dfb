"""What developers run: fuzzers, comparisons with gcc, checks of the manual, and builds."""

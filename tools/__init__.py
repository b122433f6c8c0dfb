"""What developers run: comparisons with gcc, and the demonstration."""

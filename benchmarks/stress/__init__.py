"""Machine-made inputs, and how the cost of compiling them grows with their size."""

"""What the GPU targets share: everything from an optimized module to integer addresses."""

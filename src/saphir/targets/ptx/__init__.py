"""PTX, the text that NVIDIA's driver compiles for its GPUs."""

"""The x86-64 target, with the System V ABI."""

"""One package per target."""

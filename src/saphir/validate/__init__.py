"""Translation validation: does each pass's output refine its input? See `docs/validation.md`."""

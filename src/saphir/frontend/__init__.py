"""Source languages, translated to IR."""

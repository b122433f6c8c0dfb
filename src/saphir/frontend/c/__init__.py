"""The C17 front end: preprocessor, parser, type checker and lowering."""

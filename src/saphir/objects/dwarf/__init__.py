"""Debug information, in version 4 of DWARF. Only a compilation with `-g` imports this."""

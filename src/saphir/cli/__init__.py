"""The commands `saphir` and `saphir-cc`."""

"""Where Windows departs from System V: its calling convention, its frames and its C types."""

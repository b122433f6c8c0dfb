"""C's static semantics. The parser calls these functions, and they return typed trees."""

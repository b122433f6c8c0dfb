"""Runs the stages from source to object file, and links."""

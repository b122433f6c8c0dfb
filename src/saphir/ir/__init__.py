"""The SSA intermediate representation, its text form, verifier and interpreter."""

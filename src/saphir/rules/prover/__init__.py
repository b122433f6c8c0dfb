"""Proves simplification rules with Z3. `docs/proofs.md` describes the method."""

"""A whole game as evidence: verified, exported and imported."""

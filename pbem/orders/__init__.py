"""What players type, as values."""

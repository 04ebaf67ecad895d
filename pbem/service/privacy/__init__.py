"""What the server holds about a person: listed, exported or erased."""

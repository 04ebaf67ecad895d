"""Map files: reading and checking them."""

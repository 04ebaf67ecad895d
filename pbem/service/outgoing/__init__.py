"""A letter, from its draft to the relay, and back if it bounces."""

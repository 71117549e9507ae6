"""Train one policy from a library."""

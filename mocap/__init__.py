"""Files in, one human motion out."""

"""The motion library."""

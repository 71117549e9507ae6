"""Rebuild the data that ships with the package. These modules do not ship themselves."""

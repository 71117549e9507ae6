"""One parser per file format. Each returns a `Take`, and is imported only when it is needed."""

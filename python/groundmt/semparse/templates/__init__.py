"""The parser that builds a query from templates, and copies names from the question."""

"""Times every command and public call on a small and a large input."""

"""From raw parallel text to a tuned model."""

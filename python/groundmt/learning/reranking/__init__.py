"""Learns to choose from the n-best lists of other systems."""

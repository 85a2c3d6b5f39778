"""Gives tokenised text the case, spacing and final mark that the training text would have."""

"""Accuracy in galleries larger than the one that was tested."""

"""The shapes of marks and targets, and how close two of them are."""

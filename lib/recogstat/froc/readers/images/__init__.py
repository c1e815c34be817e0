"""The images of a study: which columns name them, where their list comes from, and which belong together."""

"""Score files as `Scores`: one module a format."""

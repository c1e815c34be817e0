"""Score files as `Scores`. Each format has a module that says whether a path is its own, and reads it to `Contents`."""

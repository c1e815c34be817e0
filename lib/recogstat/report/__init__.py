"""From parameters to a report folder. The command imports this package, so nothing slow is imported here."""

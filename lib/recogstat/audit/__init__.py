"""What the audit checks claims with: independent computations, simulations whose truth is known, and verdicts."""

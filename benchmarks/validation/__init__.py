"""False claims, coverage and power of the answers, on simulated logs whose truth is known."""

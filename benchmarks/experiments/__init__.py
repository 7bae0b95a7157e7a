"""False alarms and coverage of the experiment analysis, on simulated listeners."""

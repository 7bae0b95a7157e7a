"""The checks between stages: rules in SQL, Great Expectations suites, and the gate of both."""

"""Churn, conversion and inactivity."""

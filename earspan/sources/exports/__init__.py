"""What the readers of personal exports share."""

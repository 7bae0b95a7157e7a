"""What may be claimed. Each module answers questions from the tables in its `READS`."""

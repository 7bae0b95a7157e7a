"""What every asset is made of, and how it is run."""

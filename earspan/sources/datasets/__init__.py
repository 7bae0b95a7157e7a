"""The public data sets: their side files, and fetching them."""

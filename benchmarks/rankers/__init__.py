"""Every ranker on public data, beside rankers from outside."""

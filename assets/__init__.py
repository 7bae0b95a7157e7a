"""The assets, by subject. `registry` lists them, and `definition` hands them to Dagster."""

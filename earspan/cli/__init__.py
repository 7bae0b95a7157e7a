"""The `earspan` command."""

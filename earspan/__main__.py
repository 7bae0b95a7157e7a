"""`python -m earspan` is the `earspan` command."""

from earspan.cli.main import main

main()

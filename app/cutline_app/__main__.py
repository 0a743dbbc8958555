"""`python -m cutline_app` is the `cutline` command."""

from cutline_app.cli.main import main

main()

"""One file per group of commands. Each has `app = typer.Typer()` and is found by itself."""

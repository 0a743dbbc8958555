from pathlib import Path

import pytest
import typer

from cutline.errors import InputError
from cutline.records.reading import ReadOptions
from cutline_app.cli.reading import reads_files


def parsed(*arguments):
    app, seen = typer.Typer(), []

    @app.command()
    @reads_files
    def command(file: Path, options: ReadOptions, fast: bool = False) -> None:
        seen.append(options)

    app(["a.csv", *arguments], standalone_mode=False)
    return seen[0]


def test_no_options_mean_the_defaults():
    assert parsed() == ReadOptions()


def test_options_reach_the_command():
    given = ["--delimiter", "tab", "--month-first", "--decimal", ",", "--map", "b:Nom=surname"]
    assert parsed(*given) == ReadOptions(
        delimiter="\t", day_first=False, decimal=",", mapping={"b:Nom": "surname"}
    )


@pytest.mark.parametrize("given", [("--map", "surname"), ("--decimal", ";")])
def test_a_malformed_option_is_named(given):
    with pytest.raises(InputError, match=given[0]):
        parsed(*given)

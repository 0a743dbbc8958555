from pathlib import Path

import pytest
import typer

from cutline.errors import InputError
from cutline.project import Project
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


def test_an_option_may_be_for_one_source():
    options = parsed("--encoding", "b:cp1252", "--header-row", "2", "--sheet", "c:People")
    assert options.of("a") == ReadOptions(header_row=2)
    assert options.of("b") == ReadOptions(header_row=2, encoding="cp1252")


def test_the_advice_on_one_files_encoding_leaves_the_other_file_alone(cli, tmp_path):
    for name, encoding in (("a", "utf-8"), ("b", "cp1252")):
        (tmp_path / f"{name}.csv").write_text("id,name\n1,José\n2,Zoë\n", encoding=encoding)
    link = ("link", tmp_path / "a.csv", tmp_path / "b.csv", "--project", tmp_path / "project")
    assert "--encoding b:cp1252" in cli(*link).err
    assert "the sources are “a”, “b”" in cli(*link, "--encoding", "c:cp1252").err
    assert cli(*link, "--encoding", "b:cp1252").code == 0
    with Project.open(tmp_path / "project") as project:
        assert project.runs.current.records.table["name"].to_pylist() == ["José", "Zoë"] * 2

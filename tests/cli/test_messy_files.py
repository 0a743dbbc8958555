"""A file as an office would send it links exactly as its clean original does."""

import csv
import unicodedata
from datetime import date

import pytest

from cutline.records.read import read_table
from cutline.synthetic.people import people

DATA = people(300, mess=0.5)
COLUMNS = ["id", "first_name", "surname", "dob", "postcode"]


def write(path, rows, title=(), **dialect):
    path.parent.mkdir(exist_ok=True)
    with path.open("w", encoding="utf-8-sig" if title else "utf-8", newline="") as file:
        csv.writer(file, **dialect).writerows([*title, *rows])
    return path


def day_first(text):
    year, month, day = text.split("-")
    return f"{day}/{month}/{year}"


def spoiled(row):
    key, first, last, born, postcode = row
    return [
        key,
        unicodedata.normalize("NFD", first.replace("e", "é").upper()) if first else "  ",
        f"{last} " if last else "N/A",
        day_first(born) if born else "",
        postcode.lower().replace(" ", "") if postcode else "unknown",
    ]


@pytest.fixture
def rows():
    return [list(row.values()) for row in DATA.table.select(COLUMNS).to_pylist()]


def weights(cli, folder):
    assert cli("export", folder, "pairs", "--out", folder.with_suffix(".csv")).code == 0
    pairs = read_table(folder.with_suffix(".csv")).table.to_pylist()
    return {(pair["id_l"], pair["id_r"]): float(pair["match_weight"]) for pair in pairs}


def test_a_messy_release_scores_as_the_clean_one(cli, tmp_path, rows):
    clean = write(tmp_path / "clean" / "register.csv", [COLUMNS, *rows])
    header = ["ID", "First Name", "SURNAME", "DoB", "Post code"]
    body = [header, *map(spoiled, rows), []]
    messy = write(tmp_path / "messy" / "register.csv", body, [["Extract"], []], delimiter=";")
    assert cli("link", clean, "--project", tmp_path / "a").code == 0
    linked = cli("link", messy, "--project", tmp_path / "b")
    assert "Skipped 2 rows above the header" in linked.err
    assert weights(cli, tmp_path / "b") == pytest.approx(weights(cli, tmp_path / "a"))


def test_messy_truth_reads_as_clean_truth(cli, linked, tmp_path):
    truth = [list(row.values()) for row in people().truth().to_pylist()]
    results = []
    for header, dialect in (
        (["source", "id", "entity"], {}),
        (["Source", " ID", "Entity"], {"delimiter": "|", "title": [["Truth"], []]}),
    ):
        path = write(tmp_path / "truth.csv", [header, *truth], **dialect)
        assert cli("import", linked.folder, "truth", path).code == 0
        results.append(cli("quality", linked.folder, "--threshold", 0, "--json").json)
    assert results[0] == results[1]
    assert results[0]["basis"] == "truth"


def test_an_open_date_order_names_the_option_that_settles_it(cli, tmp_path, rows):
    for number, row in enumerate(rows):
        row[3] = f"{date(1940 + number % 50, 1 + number % 12, 1 + number % 11):%d/%m/%Y}"
    arguments = ("link", write(tmp_path / "a.csv", [COLUMNS, *rows]), "--project", tmp_path / "p")
    refused = cli(*arguments)
    assert (refused.code, (tmp_path / "p").exists()) == (2, False)
    assert "“dob”" in refused.err
    assert "--day-first" in refused.err
    assert cli(*arguments, "--day-first").code == 0


@pytest.mark.parametrize("content", [None, "", "id,name\n1,a\n1,b\n", "id,name\n1,a,b\n2,c\n"])
def test_a_bad_file_is_named_and_changes_nothing(cli, tmp_path, content):
    if content is not None:
        (tmp_path / "a.csv").write_text(content)
    outcome = cli("link", tmp_path / "a.csv", "--project", tmp_path / "p")
    assert (outcome.code, (tmp_path / "p").exists()) == (2, False)
    assert "a.csv" in outcome.err

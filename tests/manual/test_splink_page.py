"""The code on the page about Splink, run as a reader would run it."""

import re
import shlex

import pyarrow as pa
import splink.comparison_library as cl
from splink import block_on

from cutline.records.read import read_table
from cutline.records.write import write_table
from cutline.synthetic.people import people
from cutline_app.window.manual import read_pages
from tests.support import splink


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", read_pages()["splink"], re.DOTALL)


def trained_linker(table):
    comparisons = [
        cl.NameComparison("first_name"),
        cl.NameComparison("surname"),
        cl.LevenshteinAtThresholds("dob", 1),
        cl.EmailComparison("email"),
    ]
    rules = [block_on("surname"), block_on("dob"), block_on("first_name")]
    settings = splink.settings_of(comparisons, rules, trained=False, unique_id_column_name="id")
    settings["probability_two_random_records_match"] = 0.002
    return splink.linker_of(settings, {"people": table})


def simulate_review(path, dataset):
    queue = read_table(path).table
    entity = dict(zip(dataset.table["id"].to_pylist(), dataset.entities, strict=True))
    rows = queue.select(["id_l", "id_r"]).to_pylist()
    answers = ["match" if entity[r["id_l"]] == entity[r["id_r"]] else "non-match" for r in rows]
    write_table(
        queue.drop_columns("decision").append_column("decision", pa.array(answers)), path, True
    )


def test_every_command_on_the_page_works(cli, tmp_path, monkeypatch, home):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CUTLINE_PASSPHRASE", "a long passphrase")
    dataset = people(400, 1)
    write_table(dataset.table, tmp_path / "people.csv")
    for code in blocks("python"):
        exec(code, {"linker": trained_linker(read_table(tmp_path / "people.csv").table)})
    outputs = {}
    for line in "".join(blocks("sh")).splitlines():
        _, command, *arguments = shlex.split(line)
        if command == "approve":
            monkeypatch.setenv("CUTLINE_HOME", str(tmp_path / "approver"))
            key = cli("whoami", "--json").json["public_key"]
            monkeypatch.setenv("CUTLINE_HOME", str(home))
            cli("grant", "register", key, "--name", "Approver", "--role", "approver")
        monkeypatch.setenv(
            "CUTLINE_HOME", str(tmp_path / "approver" if command == "approve" else home)
        )
        if "decisions" in arguments:
            simulate_review(tmp_path / "sample.xlsx", dataset)
        outputs[command] = outcome = cli(command, *arguments)
        assert outcome.code == 0, f"{line}\n{outcome.err}"
    assert "sample" in outputs["quality"].out
    assert len(read_table(tmp_path / "entities.csv").table) == 400
    assert cli("verify", "register").code == 0

import re

import pytest

from cutline.project import Project
from cutline.spec.draft import draft_spec
from cutline.synthetic.catalogues import catalogues
from cutline.synthetic.people import linked_people, people


def test_link_reports_counts_and_seconds_as_one_json_object(cli, tmp_path):
    files = linked_people(300).write(tmp_path)
    done = cli("link", *files, "--project", tmp_path / "p", "--id", "ID", "--one-to-one", "--json")
    assert (done.json["records"], done.json["candidates"]) == (600, 90_000)
    assert list(done.json["seconds"]) == ["read", "estimate", "score", "store"]
    with Project.open(tmp_path / "p") as project:
        run = project.runs.current
        assert len(run.pairs) == done.json["kept"]
        assert run.entities(run.suggested).sizes.max() == 2


def test_many_records_share_one_partner_and_none_has_two(cli, tmp_path):
    register, slips = linked_people(200).write(tmp_path)
    head, *rows = slips.read_text().splitlines()
    slips.write_text("\n".join([head, *(f"{copy}x{row}" for copy in range(9) for row in rows)]))
    command = "link", register, slips, "--project", tmp_path / "p", "--id", "id", "--many-to-one"
    assert "not a source" in cli(*command, "wages").err
    assert cli(*command, slips.stem).code == 0
    with Project.open(tmp_path / "p") as project:
        run = project.runs.current
        assert set(run.entities(run.suggested).sizes) == {1, 10}
        assert not run.failures

    def link(name, *options):
        return cli("link", register, slips, "--project", tmp_path / name, "--id", "id", *options)

    wrong = link("wrong", "--many-to-one", register.stem, "--json")
    assert wrong.json["failures"] == ["matches_barred"] and "as the many side" in wrong.err
    assert "give a record a further partner" in link("free").err


def test_further_partners_are_counted_alike_with_a_chosen_limit_and_with_none(cli, tmp_path):
    command = "link", *catalogues(400).write(tmp_path), "--project"
    said = cli(*command, tmp_path / "a").err, cli(*command, tmp_path / "b", "--many-to-many").err
    chosen, free = (int(re.search(r"(\d+) of (the )?\d+ accepted", each)[1]) for each in said)
    assert chosen == pytest.approx(free, abs=2)  # Ties may be broken differently.
    assert "When the model was estimated" in said[0]
    assert "which is right if both files hold duplicates" in said[1]


def test_a_new_limit_on_partners_gives_the_fit_of_a_fresh_project(cli, tmp_path):
    command = "link", *linked_people(150).write(tmp_path), "--id", "id", "--project"
    cli(*command, tmp_path / "again")
    models = []
    for name in ("again", "fresh"):
        cli(*command, tmp_path / name, "--one-to-one")
        with Project.open(tmp_path / name) as project:
            models.append(project.runs.current.model)
    assert models[0].levels == models[1].levels


def test_a_loose_matchkey_is_named_and_blocking_is_not_blamed(cli, tmp_path):
    (file,) = people(400).write(tmp_path)
    command = "link", file, "--json", "--matchkey", "surname, dob", "--project"
    assert cli(*command, tmp_path / "tight").json["failures"] == []
    loose = cli(*command, tmp_path / "loose", "--matchkey", "region")
    assert loose.json["failures"] == ["loose_matchkey"] and "matchkey “region”" in loose.err


@pytest.mark.parametrize(
    ("duplicates", "blocking", "failure", "remedy"),
    [
        (0.0, "", "no_matches", "check that each column"),
        (0.3, 'blocking = [{keys = ["email"]}]', "matches_lost", "Add a blocking rule"),
    ],
)
def test_a_failure_is_said_first_with_a_remedy(
    cli, tmp_path, duplicates, blocking, failure, remedy
):
    data, spec = people(400, duplicates=duplicates), tmp_path / "spec.toml"
    spec.write_text(f"{blocking}\n{draft_spec(data.records()).to_toml()}")
    command = "link", *data.write(tmp_path), "--project", tmp_path / "p", "--spec", spec
    done = cli(*command)
    first = next(line for line in done.err.splitlines() if not line.endswith("…"))
    assert first.startswith("Check this first") and remedy in first
    assert "suggested threshold" not in done.out
    assert cli(*command, "--json").json["failures"] == [failure]


def test_a_written_spec_is_honoured(cli, tmp_path):
    (file,) = people(300).write(tmp_path)
    spec = tmp_path / "spec.toml"
    names = ("first_name", "surname", "dob")
    levels = "".join(
        f'[[comparisons]]\nname = "{n}"\nlevels = [{{metric = "exact"}}]\n' for n in names
    )
    spec.write_text('blocking = [{keys = ["region"]}]\n' + levels)
    done = cli("link", file, "--project", tmp_path / "p", "--spec", spec, "--json")
    sizes = people(300).table["region"].value_counts().field("counts").to_pylist()
    assert done.json["candidates"] == sum(size * (size - 1) // 2 for size in sizes)


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (None, (), "in.csv"),
        ("", (), "empty"),
        ('id,a\n1,"x\n2,y,z,"\n3,q,r,s\n', (), "in.csv"),
        ("id,a\n7,x\n7,y\n", (), "7"),
        ("id,a\n1,x\n2,y\n", ("--ignore", "b"), "no column “b”"),
        ("id,a\n1,x\n2,y\n", ("--ignore", "a"), "can tell records apart"),
        ("id,a\n1,x\n2,y\n", ("--many-to-one", "in"), "two files"),
        ("id,a\n1,x\n2,y\n", ("--spec", "absent.toml"), "absent.toml"),
    ],
)
def test_bad_input_names_its_cause_and_leaves_no_project(cli, tmp_path, text, options, cause):
    if text is not None:
        (tmp_path / "in.csv").write_text(text)
    done = cli("link", tmp_path / "in.csv", "--project", tmp_path / "p", "--id", "id", *options)
    assert (done.code, (tmp_path / "p").exists()) == (2, False)
    assert cause in done.err

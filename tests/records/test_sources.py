import pyarrow as pa
import pytest

from cutline.errors import InputError
from cutline.records.read import ReadOptions, load_records
from cutline.records.sources import ROW_NUMBERS


@pytest.fixture
def load(tmp_path):
    def load(files, id_column=None, known=(), **options):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(content, encoding="utf-8")
        paths = [tmp_path / name for name in files]
        return load_records(paths, id_column, ReadOptions(**options), known)

    return load


def test_headers_match_whatever_their_case_spaces_accents_and_order(load):
    files = {"a.csv": "Réf,first_name,Prénom\n1,a,b\n", "b.csv": "PRENOM,First Name,ref\nd,c,1\n"}
    records = load(files, "REF").records
    assert records.table.to_pydict() == {"first_name": ["a", "c"], "Prénom": ["b", "d"]}
    assert [records.key(0), records.key(1)] == [("a", "1"), ("b", "1")]


def test_a_new_extract_takes_the_spelling_that_the_project_knows(load):
    loaded = load({"a.csv": "id,FIRST NAME\n1,a\n"}, known=["first_name"])
    assert loaded.records.columns == ["first_name"]


def test_columns_named_differently_are_pointed_out_and_can_be_mapped(load):
    files = {"a.csv": "id,town,surname\n1,x,Lee\n", "b.csv": "id,town,kin\n1,x,Li\n"}
    assert any("“kin”" in note and "map it" in note for note in load(files).notes)
    for key in ("Kin", "b:kin"):
        records = load(files, mapping={key: "surname"}).records
        assert records.table["surname"].to_pylist() == ["Lee", "Li"]
    with pytest.raises(InputError, match="No file has the column “a:kin”"):
        load(files, mapping={"a:kin": "surname"})
    with pytest.raises(InputError, match="two columns called “town”"):
        load(files, mapping={"kin": "town"})


def test_files_with_no_column_in_common_are_refused(load):
    with pytest.raises(InputError, match=r"shares no column.*Map them"):
        load({"a.csv": "id,surname\n1,Lee\n", "b.csv": "id,kin\n1,Li\n"})


def test_repeated_ids_are_refused_with_their_rows_in_the_file(load):
    with pytest.raises(InputError, match=r"a\.csv has 1 repeated id: “7” on rows 3, 6"):
        load({"a.csv": "A title\nid,name\n7,a\n8,b\n\n7,c\n"})


def test_blank_ids_are_refused_with_their_rows(load):
    with pytest.raises(InputError, match="blank on row 3"):
        load({"a.csv": "id,name\n7,a\n ,b\n"})


def test_ids_that_differ_only_in_zeros_are_different(load):
    assert load({"a.csv": "id,name\n7,a\n007,b\n"}).records.ids.to_pylist() == ["7", "007"]


def test_without_an_id_column_rows_are_numbered_with_a_warning(load):
    for loaded in (
        load({"a.csv": "x,y\na,a\nb,b\n"}),
        load({"a.csv": "id,y\n7,a\n7,b\n"}, ROW_NUMBERS),
    ):
        assert (loaded.records.ids.to_pylist(), loaded.records.id_column) == (["1", "2"], None)
        assert "known by their row numbers" in loaded.notes[0]


def test_a_first_column_is_the_id_only_if_named_so_and_never_repeated(load):
    assert load({"a.csv": "Person ID,y\np,a\nq,b\n"}).records.id_column == "Person ID"
    assert load({"a.csv": "household_id,y\np,a\np,b\n"}).records.id_column is None


def test_an_unknown_id_column_is_refused_with_the_choices(load):
    with pytest.raises(InputError, match=r"no column “key” in a\.csv.*“id”, “name”"):
        load({"a.csv": "id,name\n1,a\n"}, "key")


def test_a_record_with_every_field_missing_is_kept(load):
    assert load({"a.csv": "id,x,y\n1,a,b\n\n2,,\n"}).records.row(1) == {"x": None, "y": None}


def test_a_header_alone_is_refused(load):
    with pytest.raises(InputError, match="no records"):
        load({"a.csv": "id,name\n"})


def test_files_with_one_stem_are_told_apart(load, tmp_path):
    content = "id,name\n1,a\n"
    for names, sources in (
        (["old/a.csv", "new/a.csv"], ["old/a", "new/a"]),
        (["a.csv", "a.txt", "b.csv"], ["a.csv", "a.txt", "b"]),
    ):
        assert [s.name for s in load(dict.fromkeys(names, content)).records.sources] == sources
    with pytest.raises(InputError, match="given twice"):
        load_records([tmp_path / "a.csv", tmp_path / "old" / ".." / "a.csv"])


def test_each_source_settles_its_own_date_order_and_decimal_mark():
    uk = pa.table({"born": ["04/03/1980", "25/12/1990"], "pay": ["1,234", "0.5"]})
    other = pa.table({"born": ["03/04/1980", "12/25/1990"], "pay": ["1.234", "0,5"]})
    loaded = load_records({"uk": uk, "other": other})
    assert loaded.records.table.to_pydict() == {
        "born": ["1980-03-04", "1990-12-25"] * 2,
        "pay": ["1234", "0.5"] * 2,
    }
    assert sum("Rewrote" in note for note in loaded.notes) == 4


def test_a_releases_stated_conventions_need_no_change_to_the_model(load):
    files = {"a.csv": "id;born;pay\n1;04/03/1980;1,234\n"}
    stated = {"day_first": False, "decimal": ","}
    assert load(files, **stated).records.row(0) == {"born": "04/03/1980", "pay": "1,234"}
    release = load(files, known=["born", "pay"], **stated)
    assert release.records.row(0) == {"born": "1980-04-03", "pay": "1.2340"}


def test_a_release_keeps_the_projects_id_column():
    table = pa.table({"name": ["a"], "NHS No": ["7"]})
    assert load_records({"a": table}, known_id="nhs_no").records.key(0) == ("a", "7")


def test_zeros_that_a_spreadsheet_dropped_from_one_source_are_put_back():
    loaded = load_records(
        {"a": pa.table({"zip": [1067, 50667]}), "b": pa.table({"zip": ["01067", "80331"]})}
    )
    assert loaded.records.table["zip"].to_pylist() == ["01067", "50667", "01067", "80331"]
    assert any("leading zeros in “zip”" in note for note in loaded.notes)


def test_a_first_column_that_counts_the_rows_is_the_id_whatever_its_name():
    names = ["Анна", "Иван", "Ольга"]
    assert load_records({"a": pa.table({"№": [1, 2, 3], "имя": names})}).records.id_column == "№"
    assert load_records({"a": pa.table({"№": [1, 3, 2], "имя": names})}).records.id_column is None


def test_ids_that_differ_only_in_the_middle_are_not_repeats():
    ids = [f"register-{number}-of-people" for number in (1, 2, 3)]
    assert load_records(pa.table({"id": ids, "a": ids}), "id").records.ids.to_pylist() == ids
    with pytest.raises(InputError, match="1 repeated id"):
        load_records(pa.table({"id": [*ids[:2], ids[0]], "a": ids}), "id")

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QDialog

from cutline.engine.blocking.blocks import cost
from cutline.records.fields import Key
from cutline.spec.blocking import BlockingRule
from cutline.spec.edits import with_comparison
from cutline.spec.levels import Comparison, Condition, Level
from cutline.synthetic.people import people
from cutline_app.widgets.layouts import column
from cutline_app.widgets.spec_editor.comparisons import ComparisonsPage
from cutline_app.widgets.spec_editor.editor import SpecEditor
from cutline_app.widgets.spec_editor.matchkeys import MatchkeysPage
from tests.support.modelled import CLUMSY


@pytest.fixture
def editor(ui):
    """In a dialog of its own, with no project open."""
    host = QDialog(ui.window)
    editor = SpecEditor(ui.session)
    column(editor, parent=host)
    editor.load(people(300).records(), CLUMSY)
    host.resize(1000, 520)
    host.show()
    ui.wait()
    yield editor
    host.close()


def choose(ui, name, text):
    box = ui.field(name)
    assert box.findText(text) >= 0
    box.setCurrentText(text)
    ui.wait()


def cuts(editor):
    return [level.cut for level in editor.spec.comparisons[0].levels[1:-1]]


def test_a_band_is_added_where_it_can_be_reached_and_counted(ui, editor):
    ui.click("Add level")
    choose(ui, "Test", "Jaro-Winkler ≥")
    ui.type("Cut", "95")
    ui.click("Add")
    assert "between 0 and 1" in ui.text() and editor.spec == CLUMSY
    ui.type("Cut", "0.95")
    ui.type("Fix m at", "0.125")
    ui.press(Qt.Key.Key_Return)
    assert cuts(editor) == [0.95, 0.9, 0.89, 0.88] and editor.problems == []
    table = editor.findChild(ComparisonsPage).levels.table
    assert table.cell(1, "Fixed m") == "0.125"
    assert 30_000 < sum(table.table["Pairs"].to_pylist()) <= 300 * 299 / 2


def test_an_order_that_hides_a_level_is_explained_and_can_be_undone(ui, editor):
    editor.findChild(ComparisonsPage).levels.table.setFocus()
    ui.press(Qt.Key.Key_Down)
    ui.click("Down")
    assert cuts(editor) == [0.89, 0.9, 0.88]
    assert "no pair can reach “Jaro-Winkler ≥ 0.9”" in ui.text()
    ui.click("Undo")
    assert (editor.spec, editor.problems) == (CLUMSY, [])


def test_levels_are_removed_down_to_two(ui, editor):
    editor.findChild(ComparisonsPage).levels.table.select_row(1)
    for _ in range(3):
        ui.click("Remove level")
    assert editor.spec.comparisons[0].levels == (Level(metric="exact"), Level())
    assert not ui.button("Remove level").isEnabled()
    choose(ui, "Value frequency", "Square root")
    ui.click("Personal")
    assert (editor.spec.comparisons[0].frequency, editor.spec.comparisons[0].personal) == (
        "sqrt",
        False,
    )


def test_a_compound_level_keeps_its_tests(ui, editor):
    both = Level(all=(Condition(metric="exact"), Condition(metric="jaro", cut=0.8, field="city")))
    editor.load(
        editor.draft.records, with_comparison(CLUMSY, Comparison(name="first_name", levels=(both,)))
    )
    ui.click("Edit…")
    ui.type("Cut", "0.7")
    ui.type("Fix u at", "1e-9")
    ui.click("Apply")
    level = editor.spec.comparisons[0].levels[0]
    assert (level.describe(), level.u) == ("same and city: Jaro ≥ 0.7", 1e-9)


def test_a_new_column_becomes_a_field_and_a_comparison(ui, editor, tmp_path):
    ui.click("Fields")
    ui.click("Add field")
    choose(ui, "Column", "email")
    choose(ui, "Kind", "email")
    ui.click("Add")
    ui.type("Placeholders", "none; n/a")
    ui.press(Qt.Key.Key_Return)
    (tmp_path / "same.csv").write_text("a@x.org,b@x.org\n")
    ui.will_choose(tmp_path / "same.csv")
    ui.click("None  ·  Edit…")
    ui.click("Add from a file")
    ui.click("Apply")
    field = editor.spec.field("email")
    assert (field.kind, field.missing, len(field.synonyms)) == ("email", ("none", "n/a"), 1)
    assert "distinct" in ui.text()

    ui.click("Comparisons")
    ui.click("Add…")
    ui.click("Add")
    added = editor.spec.comparisons[-1]
    assert (added.name, added.levels[1].steps) == ("email", ("synonym",))
    ui.click("Remove")
    assert editor.spec.comparisons == CLUMSY.comparisons


def test_a_kind_that_a_level_cannot_measure_is_explained(ui, editor):
    spec = with_comparison(CLUMSY, Comparison(name="dob", levels=(Level(metric="gap", cut=30),)))
    editor.load(editor.draft.records, spec)
    ui.click("Fields")
    choose(ui, "Day first", "4 March")
    choose(ui, "Kind", "text")
    assert editor.spec.field("dob").day_first is True
    assert "cannot measure a text" in editor.problems[0]


def test_a_level_and_a_rule_on_rare_tokens_are_added(ui, editor):
    ui.click("Add level")
    choose(ui, "Test", "trigram cosine ≥")
    ui.type("Share of matches", "0.7")
    ui.field("Applied to").setEditText("any_word")
    ui.click("Add")
    assert "only be the last step of a blocking key" in ui.text()
    ui.field("Applied to").setEditText("")
    ui.click("Add")
    assert Level(metric="grams", cut=0.6, match_share=0.7) in editor.spec.comparisons[0].levels
    ui.click("Blocking")
    ui.click("Add rule")
    choose(ui, "Field 1", "surname")
    choose(ui, "Part 1", "rare_grams:3")
    ui.click("Add")
    rule = BlockingRule(keys=(Key(field="surname", steps=("rare_grams:3",)),))
    assert editor.spec.blocking == (rule,) and editor.problems == []
    assert ui.field("Blocking rules").cell(0, "Pairs") == f"{cost(editor.draft.values, rule):,}"


def test_blocking_rules_are_priced_as_they_are_edited(ui, editor):
    ui.click("Blocking")
    assert ui.field("Blocking rules").cell(0, "Pairs") and not editor.spec.blocking
    ui.click("Add rule")
    choose(ui, "Field 1", "surname")
    ui.field("Part 1").setEditText("prefix:x")
    ui.click("Add")
    assert "write it as prefix:3" in ui.text()
    ui.field("Part 1").setEditText("prefix:2")
    ui.click("Add")
    ui.click("Add rule")
    ui.click("Add")
    ui.click("Up")
    rule = BlockingRule(keys=(Key(field="surname", steps=("prefix:2",)),))
    assert editor.spec.blocking == (BlockingRule(keys=("dob",)), rule)
    assert ui.field("Blocking rules").cell(1, "Pairs") == f"{cost(editor.draft.values, rule):,}"
    ui.click("Choose automatically")
    assert editor.spec == CLUMSY
    ui.click("Start from")
    assert editor.spec.blocking


def test_an_impossible_prior_is_refused_in_place(ui, editor):
    ui.click("Settings")
    ui.type("The prior", "2")
    ui.press(Qt.Key.Key_Return)
    assert "less than 1" in ui.text() and editor.spec.prior is None
    ui.type("The prior", "0.002")
    ui.press(Qt.Key.Key_Return)
    ui.click("Allow for different people")
    assert editor.spec.lookalikes is not CLUMSY.lookalikes
    choose(ui, "Clustering", "By connected components")
    ui.click("Add correction")
    ui.click("Add")
    spec = editor.spec
    assert (spec.prior, spec.clustering) == (0.002, "components")
    assert spec.interactions == (("first_name", "surname"),) and "less than 1" not in ui.text()


def test_a_level_for_swapped_columns_is_built_line_by_line(ui, editor):
    ui.click("Add level")
    choose(ui, "Against", "surname")
    choose(ui, "Test", "Damerau ≤")
    ui.click("Add its mirror image")
    for _ in range(2):
        ui.click("Add a test")
    ui.click([b for b in ui.visible(QAbstractButton) if b.text() == "Remove"][-1])
    choose(ui, "Joined by", "or")
    choose(ui, "Field", "dob")
    ui.click("Add")
    there = Condition(metric="damerau", cut=1, other="surname")
    back = Condition(metric="damerau", cut=1, field="surname", other="first_name")
    expected = Level(any=(Condition(all=(there, back)), Condition(metric="exact", field="dob")))
    assert expected in editor.spec.comparisons[0].levels


def test_a_nested_level_is_unchanged_by_being_opened(ui, editor):
    either = Condition(any=(Condition(metric="exact"), Condition(metric="jaro", cut=0.8)))
    level = Level(all=(either, Condition(metric="exact", field="dob")), label="Nested")
    spec = with_comparison(CLUMSY, Comparison(name="first_name", levels=(level,)))
    editor.load(editor.draft.records, spec)
    ui.click("Edit…")
    ui.click("Apply")
    assert editor.spec == spec


def test_a_blocking_rule_sets_one_field_against_another(ui, editor):
    ui.click("Blocking")
    ui.click("Add rule")
    for line, (field, other) in enumerate(
        [("first_name", "surname"), ("surname", "first_name")], 1
    ):
        choose(ui, f"Field {line}", field)
        choose(ui, f"Against {line}", f"against {other}")
    ui.click("Add")
    ui.click("Edit…")
    ui.click("Apply")
    swap = BlockingRule(keys=("first_name", "surname"), others=("surname", "first_name"))
    assert editor.spec.blocking == (swap,)


def test_matchkeys_are_ordered_and_show_their_uniqueness(ui, editor):
    ui.click("Matchkeys")
    ui.click("Add matchkey")
    choose(ui, "Field 1", "Nothing")
    ui.click("Add")
    assert "one field or more" in ui.text()
    choose(ui, "Field 1", "surname")
    ui.click("Add")
    ui.click("Add matchkey")
    choose(ui, "Field 2", "surname")
    ui.click("Add")
    ui.click("Up")
    assert [str(key) for key in editor.spec.matchkeys] == ["dob + surname", "surname"]
    strict, loose = (
        editor.findChild(MatchkeysPage).list.table.table["Unique in their file"].to_pylist()
    )
    assert 1 > strict > loose > 0

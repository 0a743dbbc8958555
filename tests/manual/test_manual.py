import re
from pathlib import Path

from cutline_app.screens.registry import SCREENS
from cutline_app.window.manual import FOLDER, anchor_of, read_pages
from tests.manual.command_reference import commands, options_of

README = Path(__file__).parents[2] / "README.md"


def links_in(text):
    prose = re.sub(r"```.*?```|`[^`]*`", "", text, flags=re.S)
    return re.findall(r"\]\((?!https?:)([^)#]+)", prose)


def test_every_command_and_option_is_documented():
    sections = dict(re.findall(r"^### (.+)\n((?:(?!###).*\n)*)", read_pages()["commands"], re.M))
    remedy = "run python -m tests.manual.command_reference"
    assert set(sections) == {name for name, _ in commands()}, remedy
    for name, command in commands():
        assert command.help, f"{name} has no docstring"
        for option in options_of(command):
            assert option.help, f"{name} {option.opts[0]} has no help"
            assert option.opts[0] in sections[name], remedy


def test_every_command_that_the_manual_shows_exists():
    known = {name.split()[1] for name, _ in commands()}
    for page, text in {**read_pages(), "README": README.read_text(encoding="utf-8")}.items():
        assert set(re.findall(r"(?:^|`)cutline ([a-z][\w-]*)", text, re.M)) <= known, page


def test_the_index_lists_every_page():
    pages = read_pages()
    assert {f"{name}.md" for name in pages} - set(links_in(pages["index"])) == {"index.md"}


def test_every_link_leads_somewhere():
    targets = [FOLDER / link for text in read_pages().values() for link in links_in(text)]
    targets += [README.parent / link for link in links_in(README.read_text(encoding="utf-8"))]
    assert [target for target in targets if not target.exists()] == []


def places():
    """Every page, and every heading as `page#heading`."""
    pages = read_pages()
    headings = {page: re.findall(r"^#+ (.+)", text, re.M) for page, text in pages.items()}
    return {*pages, *(f"{page}#{anchor_of(h)}" for page in pages for h in headings[page])}


def test_every_link_to_a_heading_finds_it():
    linked = {
        f"{other or page}#{heading}"
        for page, text in read_pages().items()
        for other, heading in re.findall(r"\]\((?:(\w+)\.md)?#([^)]+)\)", text)
    }
    assert linked - places() == set()


def test_every_screen_has_help_of_its_own():
    wanted = [entry.screen_class().help_page for entry in SCREENS]
    assert len(set(wanted)) == len(wanted) and set(wanted) <= places() - {"index"}

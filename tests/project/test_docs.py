"""The docs stay true to the code."""

import re
import tomllib

import click
import pytest
import yaml

from rules.base.settings import Settings
from tests.project.pages import DOCS, PAGES
from tui.cli.main import COMMANDS, program

PAGES_WRITTEN = [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))]


@pytest.mark.parametrize("name", PAGES)
def test_a_generated_page_is_current(name):
    is_current = (DOCS / name).read_text() == PAGES[name]()
    assert is_current, "Run: make docs"


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_option_is_documented(name):
    page = (DOCS / "commands.md").read_text()
    command = program.get_command(click.Context(program), name)
    options = [each.opts[0] for each in command.params if isinstance(each, click.Option)]
    assert [word for word in (f"`{name}", *options) if word not in page] == []


def test_every_setting_is_documented():
    page = (DOCS / "settings.md").read_text()
    assert [name for name in Settings.model_fields if not re.search(rf"`\[?{name}\b", page)] == []


def test_every_threshold_is_documented_and_so_accepted():
    source = "".join(path.read_text() for path in (DOCS.parent / "rules").rglob("*.py"))
    declared, page = re.findall(r'= threshold\(\s*"(\w+)"', source), (DOCS / "rules.md").read_text()
    assert declared
    assert [name for name in declared if f"`{name}`" not in page] == []


def test_the_readme_lists_every_page():
    readme = PAGES_WRITTEN[0].read_text()
    assert [page.name for page in PAGES_WRITTEN[1:] if f"docs/{page.name}" not in readme] == []


@pytest.mark.parametrize("page", PAGES_WRITTEN, ids=lambda page: page.name)
def test_links_lead_somewhere_and_examples_parse(page):
    text = page.read_text()
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+)[^)]*\)", re.sub(r"`[^`\n]*`", "", text))
    tests = re.findall(r"`(tests/[\w/.-]+\w)", text)
    assert [each for each in targets if not (page.parent / each).exists()] == []
    assert [each for each in tests if not (DOCS.parent / each).exists()] == []
    for example in re.findall(r"```toml\n(.*?)```", text, re.DOTALL):
        Settings.model_validate(tomllib.loads(example))
    for example in re.findall(r"```yaml\n(.*?)```", text, re.DOTALL):
        assert yaml.safe_load(example)


@pytest.mark.parametrize("page", PAGES_WRITTEN, ids=lambda page: page.name)
def test_a_link_to_a_section_finds_its_heading(page):
    def anchors(path):
        headings = re.findall(r"^#+ (.+)", path.read_text(), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}

    links = re.findall(r"\]\(([\w./-]*)#([\w-]+)\)", page.read_text())
    assert [link for link in links if link[1] not in anchors(page.parent / link[0] if link[0] else page)] == []

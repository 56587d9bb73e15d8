import doctest
import re
import shlex
from pathlib import Path

import click
import pytest

from umore.cli.main import umore as commands

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), ROOT / "examples/README.md"]
by_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def shell_lines(page):
    blocks = re.findall(r"```sh\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    return [line.split("  #")[0].strip() for block in blocks for line in block.splitlines()]


def test_the_python_examples_run():
    outcome = doctest.testfile(
        str(ROOT / "docs/python.md"), module_relative=False, encoding="utf-8"
    )
    assert outcome.attempted > 0
    assert outcome.failed == 0


@by_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        assert not anchor or anchor in anchors(path), f"{target}#{anchor}"


@by_page
def test_commands_use_flags_that_exist(page):
    for line in shell_lines(page):
        if line.startswith("umore "):
            command, words = commands, line.split("|")[0].split()[1:]
            while isinstance(command, click.Group):
                command = command.commands[words.pop(0)]
            flags = {flag for each in command.params for flag in each.opts + each.secondary_opts}
            assert {word for word in words if word.startswith("--")} <= flags | {"--help"}, line


def test_the_readmes_commands_on_the_examples_run(umore, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    lines = [line for line in shell_lines(PAGES[0]) if line.startswith("umore ")]
    offline = [line for line in lines if "examples/" in line or "--text" in line]
    assert offline
    for line in offline:
        finished = umore(*shlex.split(line)[1:])
        assert finished.returncode == 0, finished.stderr

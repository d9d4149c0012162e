"""The README and docs/: links lead somewhere, and commands can be pasted. test_own.py runs the tutorial."""

import re
import shlex

import pytest

from sweeps.cli import COMMANDS
from sweeps.planning.plan import plan
from tests.paths import ROOT

PAGES = {path: path.read_text() for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
LINES = sorted(
    {line for text in PAGES.values() for line in re.findall(r"^    ((?:pandemic|make) .*)", text, re.M)}
)


def anchors(text):
    return {
        re.sub(r"[^\w -]", "", title).lower().replace(" ", "-")
        for title in re.findall(r"^#+ (.*)", text, re.M)
    }


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for link in re.findall(r"\]\((?!http)([^)\s]+)\)", PAGES[page]):
        file, _, anchor = link.partition("#")
        target = (page.parent / file).resolve() if file else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(PAGES[target]), link


@pytest.mark.parametrize("line", LINES)
def test_a_command_can_be_pasted(line):
    assert not re.search(r"[][(){}#|*?]", re.sub(r"'.*?'|\".*?\"", "", line)), "zsh would not pass this on"
    program, command, *words = shlex.split(line)
    if program == "make":
        assert f"\n{command}: " in (ROOT / "Makefile").read_text()
    elif command == "sweep":
        assert plan(words[0], words[1:]).matches
    else:
        assert command in COMMANDS


def test_the_manual_names_every_command():
    table = PAGES[ROOT / "docs" / "sweeps.md"].partition("| `pandemic` |")[2].partition("\n\n")[0]
    assert [command for command in COMMANDS if f"`{command}" not in table] == []

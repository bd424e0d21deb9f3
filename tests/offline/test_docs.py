"""The manual's links lead somewhere, and its examples are valid."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest

from measure.plugin import BUILD

TOP = Path(__file__).parents[2]
PAGES = [*TOP.glob("*.md"), *TOP.glob("docs/**/*.md")]
BAD_USAGE = 1
# A good example gets that status too if it needs something that a test doesn't have.
LACKING = 'No such file|no preset is named "(NAME|mine)"|no presets of Easy|needs a terminal'

pytestmark = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(TOP)))


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_to_a_file_and_a_heading(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_no_example_of_velourctl_is_bad_usage(page, monkeypatch):
    monkeypatch.setenv("VISUAL", "true")
    blocks = "".join(re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL))
    for line in re.findall(r"^velourctl\b([^|>&\n]*)", blocks, re.MULTILINE):
        result = subprocess.run([BUILD / "ctl/velourctl", *shlex.split(line, comments=True)],
                                stdin=subprocess.DEVNULL, capture_output=True, text=True,
                                timeout=30)
        assert result.returncode != BAD_USAGE or re.search(LACKING, result.stderr), line

"""Each shipped preset does what its description says, on a synthetic signal."""

import pytest

import presets
from measure.plugin import TOP
from measure.signals import pink

FILES = sorted((TOP / "conf/presets").glob("*.ini"))


@pytest.mark.parametrize("name", [path.stem for path in FILES])
def test_a_preset_fulfils_its_purpose_near_the_loudness_of_bypass(name):
    figures = presets.measure([pink(5, -23)], name)
    assert presets.holds(name, figures), figures


def test_the_manual_gives_each_presets_own_description():
    page = (TOP / "docs/presets.md").read_text()
    for path in FILES:
        description = path.read_text().split("description = ")[1].splitlines()[0]
        assert f"| `{path.stem}` | {description} |" in page

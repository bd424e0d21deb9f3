"""Values mean the same where the decimal mark is a comma, and where I is not the capital of i."""

import os
import subprocess

import pytest

from measure.plugin import BUILD


@pytest.mark.parametrize("name", ["de_DE", "tr_TR"])
def test_the_value_tests_pass_in_another_locale(name, home):
    subprocess.run(["localedef", "-i", name, "-f", "UTF-8", home / name], check=True)
    subprocess.run([BUILD / "tests/unit/settings/test-value", name], check=True,
                   env=dict(os.environ, LOCPATH=str(home)))

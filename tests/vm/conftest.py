import contextlib
import os
from pathlib import Path

import pytest

from guest import Guest


@pytest.fixture(scope="module")
def booted(tmp_path_factory):
    """A new guest for each file of tests, with its card plugged in."""
    if "VELOUR_VM" not in os.environ:
        pytest.skip("run scripts/test --vm")
    with contextlib.closing(Guest(Path(os.environ["VELOUR_VM"]),
                                  tmp_path_factory.mktemp("vm"))) as guest:
        guest.await_boot()
        guest.plug()
        yield guest

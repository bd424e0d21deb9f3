import pytest

from driver import HAS_NATIVE, MARK, Ctl
from harness import BUILD
from harness.engines import ENGINES


def _serve(ctl):
    yield ctl
    print(ctl.log())  # pytest shows it if the test failed


@pytest.fixture
def ctl(pipewire):
    """velourctl beside a PipeWire that has no Velour yet."""
    yield from _serve(Ctl(pipewire))


@pytest.fixture(params=ENGINES)
def each_ctl(request, pipewire):
    """The same, for each engine."""
    if request.param == "native" and not HAS_NATIVE:
        pytest.skip("built without the native node")
    yield from _serve(Ctl(pipewire, engine=request.param))


@pytest.fixture
def velour(each_ctl):
    """Each engine, up and set to MARK."""
    each_ctl.up()
    each_ctl("set", *MARK)
    return each_ctl


@pytest.fixture
def installed(pipewire):
    """velourctl as `meson install` leaves it, under a prefix that nothing else knows of."""
    root = pipewire.dir / "odd $ place"
    pipewire.run("meson", "install", "-C", BUILD, "--no-rebuild", "--quiet", "--destdir", root)
    program, = root.rglob("bin/velourctl")
    yield from _serve(Ctl(pipewire, program))

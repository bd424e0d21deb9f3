"""An installed Velour: its units, and starting at login. No real user manager takes part."""

import configparser
import importlib.util
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from driver import MARK, WET, await_level, tone
from harness import Recorder, play, wait_for


def unit_folder(ctl):
    return next(ctl.program.parents[1].rglob("systemd/user"))


def command_of(file, section, key):
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    parser.read(file)
    return shlex.split(parser[section][key])


def configured_bindir(ctl):
    return Path(command_of(unit_folder(ctl) / "velourd.service", "Service", "ExecStart")[0]).parent


def command_line(pid):
    return Path(f"/proc/{pid}/cmdline").read_text()


@pytest.mark.skipif(not (importlib.util.find_spec("dbus") and importlib.util.find_spec("gi")),
                    reason="python3-dbus and python3-gi are not installed")
def test_units_and_plain_processes_run_the_same_commands(pipewire, installed):
    installed("up")
    plain = [command_line(installed.service_pid()), command_line(installed.filter_pid())]
    installed("set", *MARK)
    installed("down")

    manager = pipewire.spawn(sys.executable, Path(__file__).with_name("manager.py"),
                             unit_folder(installed), configured_bindir(installed),
                             installed.program.parent)
    wait_for(lambda: "ready" in pipewire.log(manager), "the manager")
    installed("up", "--autostart")
    assert [command_line(installed.service_pid()), command_line(installed.filter_pid())] == plain
    recorder = Recorder(pipewire)
    play(pipewire, tone())
    await_level(recorder, WET)
    installed.kill(installed.filter_pid())
    recorder.take(0.1)
    await_level(recorder, WET)
    installed("down", "--autostart")

    assert [line for line in pipewire.log(manager).splitlines()
            if "Unit" in line and "GetUnit" not in line] == [
        "StartUnit velourd.service", "EnableUnitFiles velour.service",
        "DisableUnitFiles velour.service"]


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_accepts_the_units(pipewire, installed):
    (pipewire.dir / "bin").symlink_to(installed.program.parent)
    units = [pipewire.write(f"units/{unit.name}", unit.read_text().replace(
        str(configured_bindir(installed)), str(pipewire.dir / "bin")))
        for unit in unit_folder(installed).iterdir()]
    # Ours need these two, whose packages a build machine may lack.
    pipewire.write("units/dbus.socket", "[Socket]\nListenStream=%t/bus\n")
    for needed in ("dbus", "pipewire"):
        pipewire.write(f"units/{needed}.service", "[Service]\nExecStart=/bin/true\n")
    result = pipewire.run("systemd-analyze", "--user", "--man=no", "verify", *units)
    assert len(units) == 2 and "velour" not in result.stderr + result.stdout


def test_autostart_brings_everything_back_at_the_next_login(pipewire, installed):
    installed("up", "--autostart")
    installed("set", *MARK)
    installed.await_saved("input.gain")
    installed.kill(installed.service_pid())
    installed.kill(installed.filter_pid())
    pipewire.stop_server()
    shutil.rmtree(pipewire.runtime / "velour")

    entry = pipewire.config / "autostart/velour.desktop"
    program, *args = command_of(entry, "Desktop Entry", "Exec")
    assert program == str(installed.program).replace("$", "\\$")
    assert args == command_of(unit_folder(installed) / "velour.service", "Service", "ExecStart")[1:]
    login = installed.spawn(*args)
    pipewire.start_server()
    assert login.wait(20) == 0
    recorder = Recorder(pipewire)
    play(pipewire, tone())
    await_level(recorder, WET)

    installed("down")
    assert entry.exists()
    installed("down", "--autostart")
    assert not entry.exists()

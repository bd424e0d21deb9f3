"""The service as other D-Bus clients see it."""

import json
import shutil
from xml.etree import ElementTree

import pytest

from driver import BUS
from harness import BUILD, TOP, wait_for

pytestmark = pytest.mark.skipif(not shutil.which("busctl"), reason="busctl is not installed")


def result(ctl, *args):
    return json.loads(ctl.busctl(*args).stdout)["data"][0]


def members(xml):
    interface = ElementTree.fromstring(xml).find(f"interface[@name='{BUS[2]}']")
    return sorted((member.tag, sorted(member.items()), [sorted(arg.items()) for arg in member])
                  for member in interface)


def test_the_installed_introspection_file_and_the_manual_are_true(pipewire, ctl):
    ctl("up")
    live = members(pipewire.run("busctl", "--user", "introspect", "--xml-interface",
                                *BUS[:2]).stdout)
    assert live == members((TOP / "ctl/data/org.velour.Velour1.xml").read_text())
    manual = (TOP / "docs/dbus.md").read_text()
    assert [name for _, items, _ in live if f"`{(name := dict(items)['name'])}" not in manual] == []


def test_busctl_is_a_full_client_and_the_bus_starts_the_service(pipewire, ctl):
    template = (TOP / "ctl/data/org.velour.Velour1.service.in").read_text()
    pipewire.write(pipewire.data / "dbus-1/services/org.velour.Velour1.service",
                   template.replace("@bindir@", str(BUILD / "ctl")))
    ctl("status", code=2)
    assert not ctl.service_pid()

    ctl.busctl("Up", "s", "")
    assert result(ctl, "Set", "a{ss}", 2, "bass.gain", "6dB", "bass.gain", "0.1+") == {
        "bass.gain": 6.1}
    assert result(ctl, "SetValues", "a{sd}", 1, "room.mix", 40) == {"room.mix": 40}
    assert result(ctl, "Get", "s", "bass.gain") == 6.1
    assert result(ctl, "Toggle", "s", "enabled") is False
    assert "hall" in result(ctl, "ListPresets")
    assert pipewire.control("room.mix") == 40
    assert pipewire.run("busctl", "--user", "get-property", *BUS, "Enabled").stdout == "b false\n"
    ctl.busctl("Down")
    assert not ctl.sinks()


@pytest.mark.skipif(not shutil.which("gdbus"), reason="gdbus is not installed")
def test_gdbus_hears_of_changes(pipewire, ctl):
    ctl("up")
    where = ("--session", "--dest", BUS[0], "--object-path", BUS[1])
    monitor = pipewire.spawn("gdbus", "monitor", *where)

    def heard():
        pipewire.run("gdbus", "call", *where, "--method", f"{BUS[2]}.NextPreset")
        return "'Preset': <'hall'>" in pipewire.log(monitor)

    wait_for(heard, "a signal")
    pipewire.set_controls({"enabled": 0})
    wait_for(lambda: "'Enabled': <false>" in pipewire.log(monitor), "a signal")


def test_bad_calls_get_errors_and_the_service_lives(ctl):
    ctl("up")
    pid, before = ctl.service_pid(), ctl.json("export")
    for call, words in [
        (["Set", "s", "bass.gain"], "Invalid arguments"),
        (["Get", "d", 1], "Invalid arguments"),
        (["Nothing"], "Unknown method"),
        (["SetValues", "a{sd}", 2, "room.mix", 1, "bass.gain", "nan"], "bass.gain"),
        (["SetValues", "a{sd}", 1, "bass.gain", "-inf"], "0 to 20"),
        (["SetValues", "a{sd}", 1, "bass.gain", "1e300"], "0 to 20"),
        (["SetValues", "a{sd}", 1, "suppress.mode", 0.5], "soft or hard"),
        (["Set", "a{ss}", 20000, *["bass.gain", "1+"] * 20000], "more than"),
        (["Reset", "as", 20000, *["bass.gain"] * 20000], "more than"),
        (["Set", "a{ss}", 1, "ü" * 50000, "1"], "unknown key"),
        (["Set", "a{ss}", 1, "bass.gain", "9" * 100000], "bass.gain"),
        (["Toggle", "s", "bass.gain"], "not a switch"),
        (["Up", "s", "%s%n" * 1000], "unknown engine"),
        (["LoadPreset", "s", "../x"], "name"),
        (["SavePreset", "s", "x" * 100000], "name"),
        (["BindDevice", "ss", "hall", "x" * 100000], "unknown device"),
        (["ExcludeApp", "s", "x" * 100000], "name"),
    ]:
        outcome = ctl.busctl(*call, check=False)
        assert outcome.returncode != 0 and words in outcome.stderr, call[:2]
    assert (ctl.service_pid(), ctl.json("export")) == (pid, before)


def test_names_of_any_kind_stay_text(pipewire, ctl):
    name = 'a "b" \\ $(c) ü,=;#'
    ctl("up")
    ctl("app", "exclude", name)
    ctl("down")
    ctl("up")
    assert [row["name"] for row in ctl.json("app", "list")] == [name]

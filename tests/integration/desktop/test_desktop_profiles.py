"""What belongs to a device stays with it: through presets, profiles and upgrades."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from harness import play, wait_for
from probe import WET, tone, volume_db
from user import MARKED

RELEASED = Path(__file__).with_name("released") / "510484e"
PLAIN = "".join(f"{key} = {value}\n" for key, value in MARKED.items())
LOUDNESS = "loudness.enabled = on\nloudness.reference = -5\n"
TURNED_DOWN = 10 ** (-20 / 60)


@pytest.fixture
def quiet(pipewire, velour, speakers):
    """The level of an app on speakers at -20 dB, through Velour with no loudness."""
    play(pipewire, tone())
    pipewire.set_volume("speakers", TURNED_DOWN)
    pipewire.write(velour.presets / "plain.ini", PLAIN)
    velour("up")
    return speakers.expect(WET + volume_db(TURNED_DOWN))


def lowered(probe, quiet):
    """Waits for loudness to lower the midrange, and returns the new level."""
    def settled():
        before, after = probe.listen(), probe.listen()
        return after.max() < quiet - 4 and np.ptp([before, after]) < 0.05 and [np.median(after)]

    return wait_for(settled, "the midrange to be lowered")[0]


def loudness_of(velour, device):
    return [velour("get", f"loudness.{key}", "--device", device)
            for key in ("enabled", "reference")]


@pytest.mark.parametrize("source", ["command", "older-state", "older-binding", "config"])
def test_only_its_own_switch_takes_loudness_off_a_device(pipewire, velour, speakers, quiet, source):
    if source == "command":
        velour("on", "loudness")
    else:
        velour("down")
        wait_for(lambda: not velour.service_pid(), "the service to leave")
        pipewire.write(velour.presets / "old.ini", PLAIN + LOUDNESS)
        velour.write_config(MARKED | {"loudness.enabled": int(source == "config")})
        velour.write_state(values={"loudness.enabled": 1} if source == "older-state" else {},
                           devices=[{"name": "speakers", "bound": "old"}]
                           if source == "older-binding" else [])
        velour("up")
    level = lowered(speakers, quiet)
    file = pipewire.write(pipewire.dir / "eq.txt", "Filter: ON PK Fc 30 Hz Gain -1 dB Q 9")
    with speakers.guard(level):
        for command in (["preset", "load", "plain"], ["eq", "import", file], ["eq", "clear"],
                        ["ir", "clear"], ["device", "bind", "plain"], ["device", "unbind"]):
            velour(*command)
            speakers.expect(level)
    velour("reset")
    assert velour("get", "loudness.enabled") == "on"
    velour("preset", "load", "plain")
    speakers.expect(level)
    velour("reset", "loudness.enabled")
    speakers.expect(level if source == "config" else quiet)
    velour("off", "loudness")
    speakers.expect(quiet)


def test_loudness_is_for_one_device_and_stays_out_of_new_presets(velour, speakers, phones, quiet):
    velour("on", "loudness")
    lowered(speakers, quiet)
    velour("preset", "save", "mine")
    assert "loudness" not in velour("preset", "show", "mine")
    assert loudness_of(velour, "phones") == ["off", "0"]
    assert "loudness.enabled" in velour("list") and velour.json("export")["loudness.enabled"] == 1


def test_a_preset_brings_its_loudness_and_keeps_it_when_saved(pipewire, velour, speakers, quiet):
    pipewire.write(velour.presets / "old.ini", PLAIN + LOUDNESS)
    velour("preset", "load", "old")
    level = lowered(speakers, quiet)
    velour("preset", "save", "copy")
    velour("off", "loudness")
    velour("preset", "save", "old")
    for command in ["preset", "load", "old"], ["device", "bind", "copy"]:
        velour("set", "loudness.enabled", "off", "loudness.reference", "0")
        speakers.expect(quiet)
        velour(*command)
        speakers.expect(level)


def test_an_edit_of_the_config_wins_over_a_devices_loudness(velour, speakers, quiet):
    velour.write_config(MARKED)
    velour.up()
    velour("off", "loudness")
    velour.write_config(MARKED | {"loudness.enabled": 1})
    velour("reload")
    lowered(speakers, quiet)


def test_released_loudness_stays_where_it_played_also_in_the_history(pipewire, velour, phones):
    shutil.copytree(RELEASED / "config", pipewire.config, dirs_exist_ok=True)
    shutil.copytree(RELEASED / "state", pipewire.state, dirs_exist_ok=True)
    for file in pipewire.state.rglob("*.json"):
        file.write_text(file.read_text().replace("@XDG_STATE_HOME@", str(pipewire.state)))
    on, off = ["on", "-10"], ["off", "0"]

    def both():
        return loudness_of(velour, "speakers"), loudness_of(velour, "phones")

    velour("up")
    assert both() == (on, off)
    velour("preset", "load", "Mes écouteurs")
    velour("device", "unbind", "phones")
    assert both() == (on, off)
    while "device bind" not in velour("undo"):
        assert both() == (on, off)
    assert both() == (on, on)
    velour("undo")
    assert both() == (off, off)

"""Saved settings last until the user changes them."""

import json
import shutil
from pathlib import Path

import pytest

from ctl.driver import await_level
from harness import play
from harness.engines import shipped
from probe import DRY, WET, tone
from user import MARKED

RELEASED = Path(__file__).with_name("released")
BASS_HZ, BASS_DBFS = 20, -60


@pytest.mark.parametrize("keeps_config", [True, False], ids=["own-config", "no-config"])
@pytest.mark.parametrize("release", ["f8e12a4"])
def test_what_a_release_saved_opens_whole(pipewire, velour, speakers, phones, release,
                                          keeps_config):
    shutil.copytree(RELEASED / release / "config", pipewire.config, dirs_exist_ok=True)
    shutil.copytree(RELEASED / release / "state", pipewire.state, dirs_exist_ok=True)
    if not keeps_config:
        velour.user_config.unlink()
    files = {file: file.read_bytes() for file in (pipewire.config / "velour").rglob("*.*")}
    play(pipewire, tone(BASS_HZ, BASS_DBFS))
    await_level(speakers.recording, BASS_DBFS, BASS_HZ)

    def values(*keys):
        return [velour("get", key) for key in keys]

    for _ in ("as released", "as saved anew"):
        velour("up")
        await_level(speakers.recording, BASS_DBFS + 11.5, BASS_HZ)
        assert values("bass.gain", "limiter.ceiling", "suppress.depth") == ["11.5", "-2", "-3"]
        assert velour.status()["engine"] == ("filter-chain" if keeps_config else "native")
        rules = {name: row["excluded"] for name, row in velour.apps().items()}
        assert rules == {"app": False, "mpv": True, "Mumble": False}

        pipewire.pick_sink("phones")
        await_level(phones.recording, BASS_DBFS + 7, BASS_HZ)
        velour.await_status(device="phones", preset="Mes écouteurs")
        assert values("chorus.rate", "suppress.mode", "suppress.band2.type",
                      "suppress.band2.gain") == ["1.2", "hard", "tilt", "-4"]
        pipewire.pick_sink("speakers")
        velour.await_status(device="speakers")
        velour("set", "room.size", "1+")
        velour("down")
    assert files == {file: file.read_bytes() for file in files}


@pytest.mark.parametrize("other", ["by-hand", "other-engine"])
def test_another_config_that_runs_once_erases_nothing(pipewire, velour, speakers, music, other):
    velour("up", "--engine", "filter-chain")
    velour("set", "room.size", "77")
    velour("down")
    values = {"input.gain": -3, "room.size": 10}
    if other == "by-hand":
        config = pipewire.write("trial.conf", shipped("filter-chain", values))
        process = pipewire.spawn("pipewire", "-c", config, env=pipewire.plugin_env())
        pipewire.wait_for_sink("velour")
        velour.attempt("set", "chorus.rate", "1")
        velour.attempt("down")
        velour.kill(process.pid)
    else:
        pipewire.write(velour.user_config.with_name("native.conf"), shipped("native", values))
        velour("up", "--engine", "native")
        velour("down")
    velour("up", "--engine", "filter-chain")
    speakers.expect(WET)
    assert velour("get", "room.size") == "77"


def test_a_new_shipped_default_overrides_no_saved_value(velour, speakers, music):
    """The state remembers the config of an earlier version, whose defaults were others."""
    velour.write_state(values=MARKED | {"room.size": 77},
                       config={"input.gain": -1, "room.size": 50})
    velour("up")
    speakers.expect(WET)
    assert velour("get", "room.size") == "77"


@pytest.mark.parametrize("when", ["up", "down"])
def test_an_edit_of_the_users_file_overrides_that_value_alone(pipewire, velour, speakers, music,
                                                              when):
    pipewire.write(velour.user_config, shipped("filter-chain"))
    velour("up")
    velour("set", "room.size", "77")
    speakers.expect(WET)
    velour(when)
    pipewire.write(velour.user_config, shipped("filter-chain", {"input.gain": -16}))
    velour("reload" if when == "up" else "up")
    speakers.expect(DRY - 16)
    assert velour("get", "room.size") == "77"


@pytest.mark.parametrize("bad", ["loud", 1e9, None, [1], {}], ids=json.dumps)
def test_one_bad_value_in_the_state_loses_that_value_alone(velour, speakers, music, bad):
    velour.write_state(
        values={"room.mix": 11, "room.size": bad} | MARKED,
        devices=[{"name": "phones", "bound": "hall", "values": {"room.size": bad}}],
        apps=[{"name": "mpv", "excluded": True}])
    velour("up")
    speakers.expect(WET)
    assert velour("get", "room.mix") == "11"
    assert 0 <= float(velour("get", "room.size")) <= 100
    assert velour.apps()["mpv"]["excluded"]
    assert {row["id"]: row["preset"] for row in velour.json("device", "list")}["phones"] == "hall"

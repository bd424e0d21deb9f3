"""The everyday verbs, on both engines."""

import json
import os

import numpy as np
import pytest
import scipy.signal

from driver import DRY, MARK, WET, Ctl, await_level, tone
from harness import Recorder, play, wait_for
from harness.signals import peak_db, tone_db


def test_up_and_down_are_true_on_return_and_safe_to_repeat(pipewire, each_ctl):
    recorder = Recorder(pipewire)
    play(pipewire, tone())
    pipewire.wait_for_link("app", "speakers")

    each_ctl.up()
    assert ("app", "speakers") not in pipewire.graph().links()
    assert (pipewire.graph().velour() + ".output", "speakers") in pipewire.graph().links()
    assert pipewire.default_sink() == "speakers"
    filter_pid = each_ctl.filter_pid()
    each_ctl("up")
    assert each_ctl.filter_pid() == filter_pid
    each_ctl("set", *MARK)
    await_level(recorder, WET)

    for _ in range(2):
        each_ctl("down")
        assert not each_ctl.sinks()
        assert pipewire.default_sink() == "speakers"
        assert pipewire.default_sink(configured=True) is None
    await_level(recorder, DRY)
    wait_for(lambda: not pipewire.pids("velour/device-") and not each_ctl.service_pid(),
             "no process")

    each_ctl("up")
    assert each_ctl.status()["engine"] == each_ctl.engine
    await_level(recorder, WET)


def test_many_ups_at_once_start_one_velour(pipewire, ctl):
    assert [up.wait(20) for up in [ctl.spawn("up") for _ in range(8)]] == [0] * 8
    assert len(ctl.sinks()) == 1
    assert [down.wait(20) for down in [ctl.spawn("down") for _ in range(8)]] == [0] * 8
    assert not ctl.sinks()


def test_status_says_where_the_sound_goes(pipewire, velour):
    assert velour.json("status")["flow"] == "idle"
    app = play(pipewire, tone())
    velour.await_status(flow="playing", device="speakers", rate=48000, latency=2, enabled=True)
    assert "passing through Velour" in velour()
    assert "48000 Hz" in velour("status")

    velour("off")
    assert velour.status()["latency"] == 0
    app.kill()
    play(pipewire, tone(), name="purist", props={"node.exclusive": True})
    wait_for(lambda: '"purist" goes around Velour: it has asked for' in velour("doctor"), "a word")


def test_status_follows_the_rate(pipewire, velour):
    pipewire.set_clock(44100, 1024)
    play(pipewire, tone(), rate=48000)
    velour.await_status(flow="playing", rate=44100)


def test_switches_are_heard(pipewire, velour):
    recorder = Recorder(pipewire)
    play(pipewire, tone(hz=30))
    velour("set", "bass.gain", "12dB")
    await_level(recorder, WET, hz=30)
    velour("on", "bass")
    await_level(recorder, WET + 12, hz=30, within=1)
    velour("off")
    await_level(recorder, DRY, hz=30)
    assert velour("toggle") == "on"
    await_level(recorder, WET + 12, hz=30, within=1)
    assert velour("toggle", "bass") == "off"
    await_level(recorder, WET, hz=30)
    for effect in ("room", "chorus", "suppress"):
        velour("on", effect)
        assert pipewire.control(f"{effect}.enabled") == 1


def test_set_takes_values_as_people_type_them(pipewire, velour):
    for key, typed, shown, number in [
        ("bass.gain", "6dB", "6", 6),
        ("bass.gain", "2+", "8", 8),
        ("bass.gain", "50-", "0", 0),
        ("bass.gain", "4,5", "4.5", 4.5),
        ("input.gain", "-1", "-1", -1),
        ("room.mix", "40%", "40", 40),
        ("chorus.rate", "0.15", "0.15", 0.15),
        ("suppress.band1.frequency", "2.5kHz", "2500", 2500),
        ("suppress.mode", "hard", "hard", 1),
        ("room.enabled", "on", "on", 1),
    ]:
        velour("set", key, typed)
        assert velour("get", key) == shown
        assert velour.json("get", key) == number
        assert pipewire.control(key) == pytest.approx(number)


def test_what_would_puzzle_a_listener_is_pointed_out(pipewire, ctl):
    ctl("up")
    assert "velourctl on room" in ctl.error(0, "set", "bass.gain=4", "room.mix=40")
    assert (ctl("get", "bass.gain"), ctl("get", "room.mix")) == ("4", "40")
    assert "velourctl on action" in ctl.error(0, "action")
    ctl("on", "action")
    ctl("on", "suppress.delta")
    assert "wait for actions; playing only what the suppressor removes" in ctl("status")
    assert "velourctl off suppress.delta" in ctl("doctor", code=3)
    ctl("reload")
    assert ctl("get", "suppress.delta") == "off"


def test_get_sees_a_change_by_pw_cli_at_once(pipewire, velour):
    for gain in range(1, 11):
        pipewire.set_controls({"bass.gain": gain})
        assert velour("get", "bass.gain") == str(gain)
    pipewire.set_controls({"bass.gain": 99})
    assert velour("get", "bass.gain") == "20"


def test_fifty_steps_at_once_add_up(pipewire, velour):
    velour("set", "bass.gain", "0")
    steps = [velour.spawn("set", "bass.gain", "0.1+") for _ in range(50)]
    assert [step.wait(20) for step in steps] == [0] * 50
    assert velour("get", "bass.gain") == "5"
    assert pipewire.control("bass.gain") == 5


def test_bad_input_gets_one_line_and_changes_nothing(ctl):
    ctl("up")
    before = ctl.json("export")
    for args, words in [
        (["set", "room.mix", "50", "bas.gain", "3"], "bass.gain"),
        (["set", "room.mix", "50", "bass.gain", "21"], "0 to 20"),
        (["set", "bass.gain", "nan"], "bass.gain"),
        (["set", "bass.gain", "6", "dB"], "pairs"),
        (["set"], "usage"),
        (["preset", "hall"], "preset load hall"),
        (["get", "bass"], "bass"),
        (["reset", "room.mux"], "room.mix"),
        (["toggle", "bas"], "bass, room"),
        (["toggel"], "toggle"),
        (["status", "--jsn"], "--json"),
        (["toggle", "--json"], "usage"),
        (["up", "--engine", "steam"], "native"),
        (["preset", "load", "gone/mine.ini"], "cannot read"),
        (["preset", "save", "a/b"], "name"),
        (["preset", "load", "hal"], "hall"),
        (["preset", "lode", "hall"], "load"),
        (["device", "bind", "hall", "nowhere"], "nowhere"),
        (["app", "exclude", ""], "name"),
        (["app", "exclude", os.fsdecode(b"\xff")], "UTF-8"),
    ]:
        assert words in ctl.error(1, *args)
    assert ctl.json("export") == before


def test_reset_goes_back_to_the_config(ctl):
    ctl.write_config({"bass.gain": "9"})
    ctl("up")
    ctl("preset", "load", "hall")
    ctl("set", "bass.gain", "1", "room.size", "3")
    ctl("reset", "bass.gain")
    assert (ctl("get", "bass.gain"), ctl("get", "room.size")) == ("9", "3")
    ctl("reset")
    assert (ctl("get", "room.size"), ctl.status()["preset"]) == ("25", "")


def test_two_quick_actions_count_as_two(pipewire, velour):
    recorder = Recorder(pipewire)
    play(pipewire, tone(hz=30))
    velour("set", "bass.enabled", "on", "bass.gain", "20", "action.enabled", "on",
           "action.step", "25", "action.fade", "30")
    await_level(recorder, WET, hz=30)
    actions = [velour.spawn("action") for _ in range(2)]
    assert [action.wait(20) for action in actions] == [0, 0]
    await_level(recorder, WET + 9.5, hz=30, within=1.5)  # one would give 5 dB at most


def test_queries_start_nothing(pipewire, ctl):
    for query in (["status"], ["get", "enabled"], ["export"], ["device", "list"], ["app", "list"],
                  ["meter"]):
        assert "velourctl up" in ctl.error(2, *query)
    assert "bass.gain" in ctl("list")
    assert "hall" in ctl("preset", "list")
    assert "size" in ctl("preset", "show", "hall")
    ctl("doctor", code=3)
    ctl("check")
    ctl("down")
    assert not ctl.service_pid()
    assert "velourctl up" in ctl.error(2, "toggle")


def test_list_keeps_the_bands_out_of_the_way(sandbox):
    ctl = Ctl(sandbox)
    assert "band1" not in ctl("list") + ctl("list", "suppress")
    assert "suppress.band1.q" in ctl("list", "--all")
    assert {row["key"].split(".")[1] for row in ctl.json("list", "suppress.band2")} == {"band2"}
    assert ctl.json("list", "bass.gain") == [{
        "key": "bass.gain", "value": None, "kind": "linear", "default": 5, "min": 0, "max": 20,
        "unit": "dB", "choices": None, "help": "Boost for quiet bass"}]


def test_help_opens_with_five_everyday_lines(sandbox):
    lines = Ctl(sandbox)("--help").splitlines()
    assert all(line.startswith("velourctl") for line in lines[:5]) and not lines[5]


def test_numbers_keep_their_point_in_a_german_locale(pipewire, ctl):
    built = pipewire.run("localedef", "-i", "de_DE", "-f", "UTF-8", pipewire.dir / "de_DE.UTF-8",
                         check=False)
    if built.returncode:
        pytest.skip("the locales package is not installed")
    pipewire.env |= {"LOCPATH": str(pipewire.dir), "LC_ALL": "de_DE.UTF-8"}
    assert pipewire.run("/usr/bin/printf", "%.1f", "1").stdout == "1,0"
    ctl.write_config({"room.mix": "12.5"})
    ctl("up")
    ctl("set", "bass.gain", "4,5", "room.size", "7.5")
    ctl("preset", "save", "komma")
    ctl("down")
    ctl("up")
    assert [ctl("get", key) for key in ("bass.gain", "room.size", "room.mix")] == [
        "4.5", "7.5", "12.5"]
    assert ctl.json("preset", "show", "komma")["values"]["bass.gain"] == 4.5


def test_follow_prints_each_change_and_survives_restarts(pipewire, ctl):
    pipewire.add_sink("odd", priority=2000, props={"node.description": 'R&D <DAC>'})
    bar = ctl.spawn("status", "--follow", "--waybar")
    plain = ctl.spawn("status", "--follow")

    def await_class(name):
        def last():
            lines = pipewire.log(bar).split("\n")[:-1]
            return lines and json.loads(lines[-1])["class"] == name and json.loads(lines[-1])
        return wait_for(last, f"the class {name}")

    await_class("stopped")
    ctl("up")
    ctl("preset", "load", "hall")
    ctl("off")
    assert 'R&#38;D &#60;DAC&#62;' in await_class("off")["tooltip"]
    ctl.kill(ctl.service_pid())
    await_class("unknown")
    ctl("on")
    assert await_class("on")["text"] == "hall"
    pipewire.stop_server()
    await_class("stopped")
    pipewire.start_server()
    await_class("on")
    assert "Velour: off | Effects:" in pipewire.log(plain)


def test_presets_are_saved_loaded_cycled_and_deleted(pipewire, velour):
    recorder = Recorder(pipewire)
    play(pipewire, tone())
    velour("preset", "save", "my quiet one")
    assert velour.json("preset", "show")["values"]["input.gain"] == -10
    velour("off")
    velour("preset", "load", "default")
    assert (velour("get", "input.gain"), velour("get", "enabled")) == ("0", "off")
    velour("on")
    velour("preset", "load", "my quiet one")
    await_level(recorder, WET)
    assert not velour.status()["modified"]
    velour("set", "room.mix", "1+")
    assert "my quiet one (changed)" in velour("status")

    pipewire.write(velour.presets / "broken.ini", "bass.gain = loud\n")
    assert "broken.ini:1" in velour.error(1, "preset", "load", "broken")
    names = [row["name"] for row in velour.json("preset", "list") if not row["error"]]
    at = names.index("my quiet one") + 1
    assert [velour("preset", "next") for _ in names] == names[at:] + names[:at]
    assert velour("preset", "prev") == names[at - 2]

    velour("preset", "delete", "my quiet one")
    assert "my quiet one" not in velour("preset", "list")
    assert "comes with Velour" in velour.error(3, "preset", "delete", "hall")


def loudest_click(audio):
    """The peak over 2 kHz, which a sine at 100 Hz has nothing of."""
    highs = scipy.signal.sosfilt(scipy.signal.butter(8, 2000, "high", fs=48000, output="sos"),
                                 audio, axis=0)
    return peak_db(highs[2000:].astype(np.float32))


@pytest.mark.bits
def test_200_changes_cause_no_click_and_no_relink(pipewire, velour):
    pipewire.set_clock(48000, 2048)
    velour("reset")
    recorder = Recorder(pipewire)
    changes = [("toggle",), ("preset", "next"), ("toggle",), ("toggle", "room"), ("preset", "next"),
               ("toggle", "bass"), ("toggle", "chorus"), ("toggle", "suppress")] * 25

    play(pipewire, tone(hz=100, dbfs=-24))
    wait_for(lambda: tone_db(recorder.take(0.3)[:4800], 100) > -40, "the tone")
    links = {link["info"]["props"]["object.serial"] for link in pipewire.graph().all("Link")}
    start = recorder.frames()
    for change in changes:
        velour(*change)
    recorder.take(0.2)
    audio = recorder.audio(start)
    assert links == {link["info"]["props"]["object.serial"]
                     for link in pipewire.graph().all("Link")}
    assert loudest_click(audio) < -80

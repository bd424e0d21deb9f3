"""Configs that people edit, or have written themselves."""

import os
import re

import pytest

from driver import DRY, FIFTH, HAS_NATIVE, MARK, WET, Ctl, await_level, tone
from harness import BUILD, Recorder, play, wait_for
from harness.engines import shipped
from harness.signals import peak_db


def line_of(file, text):
    return next(n for n, line in enumerate(file.read_text().splitlines(), 1) if text in line)


def test_a_hand_edit_wins_over_a_saved_value(pipewire, velour):
    recorder = Recorder(pipewire)
    play(pipewire, tone())
    velour.write_config({"input.gain": "-20"})
    velour("reload")
    await_level(recorder, DRY - 20)
    assert velour("get", "bass.enabled") == "off"

    velour("set", "input.gain", "-10")
    velour("down")
    velour("up")
    await_level(recorder, WET)

    velour("down")
    velour.write_config({"input.gain": "-3"})
    velour("up")
    await_level(recorder, DRY - 3)


def test_edit_copies_checks_and_reloads(pipewire, velour):
    def editor(value):
        return {"EDITOR": f"sed -i -E 's/(room.size\"? *=) *[^ ]+/\\1 {value}/'"}

    velour("edit", env=editor("61"))
    assert pipewire.control("room.size") == 61
    filter_pid = velour.filter_pid()

    findings = velour("edit", code=1, env=editor("7,5"))
    assert findings.startswith(f"{velour.config}:{line_of(velour.config, '7,5')}: ")
    assert "editor failed" in velour.error(3, "edit", env={"EDITOR": "false"})
    assert (velour.filter_pid(), pipewire.control("room.size")) == (filter_pid, 61)


def test_check_gives_each_fault_its_line(sandbox):
    ctl = Ctl(sandbox)
    assert "no faults" in ctl("check")
    for old, new in [
        ("bass.gain ", "bass.gian "),
        ("= 140", "= 1400"),
        ("= 140", "= 140Hz"),
        ("label  = velour", "label = velvet"),
        ("plugin = velour", "plugin = velvet"),
        # Only PipeWire itself can tell that this one is missing.
        ("nodes = [", "nodes = [ { type = ladspa name = other plugin = no_such_one label = x }"),
    ]:
        file = sandbox.write("mine.conf", shipped("filter-chain").replace(old, new, 1))
        finding, = ctl.json("check", file.relative_to(sandbox.dir), code=1)["findings"]
        assert finding["line"] == line_of(file, new), finding
    assert "absent.conf" in ctl.error(1, "check", "absent.conf")


def test_export_gives_a_block_that_makes_the_same_settings(velour):
    velour("preset", "load", "hall")
    velour("set", "chorus.rate", "0.15", "suppress.mode", "hard")
    settings, block = velour.json("export"), velour("export")
    velour("down")
    velour.state_file.unlink()
    text = velour.write_config().read_text()
    start = text.index("control = {")
    velour.config.write_text(text[:start] + block + text[text.index("}", start) + 1:])
    velour.up()
    assert velour.json("export") == settings


@pytest.mark.skipif(not HAS_NATIVE, reason="built without the native node")
def test_switching_engine_keeps_the_settings(pipewire, velour):
    other = Ctl(pipewire, engine="native" if velour.engine == "filter-chain" else "filter-chain")
    other.write_config({"input.gain": "-3"})
    recorder = Recorder(pipewire)
    play(pipewire, tone())
    other.up()
    assert velour.status()["engine"] == other.engine
    recorder.take(0.1)
    await_level(recorder, WET)


def test_an_equaliser_in_the_graph_survives_the_move_to_surround(pipewire, ctl):
    pipewire.write(ctl.config, shipped("example-eq"))
    pipewire.add_sink("cinema", "7.1", priority=2000)
    ctl("up")
    ctl("set", *MARK)
    recorder = Recorder(pipewire, "cinema")
    play(pipewire, tone()[:, :1].repeat(8, axis=1))
    await_level(recorder, WET, channel=7)
    await_level(recorder, WET, within=3)


def start_own_velour(pipewire):
    text = shipped("filter-chain")
    for old, new in [(r"(?m)^ *name *= velour$", "name = fx"), ('"velour:', '"fx:'),
                     (r"(?m)node.name *= velour$", "node.name = mine")]:
        text, count = re.subn(old, new, text)
        assert count
    process = pipewire.spawn("pipewire", "-c", pipewire.write("mine.conf", text),
                             env=pipewire.plugin_env())
    pipewire.wait_for_link("velour.output", "speakers")
    return process


def test_a_velour_from_the_users_own_config_is_controlled_too(pipewire, ctl):
    process = start_own_velour(pipewire)
    ctl("set", *MARK)
    assert pipewire.graph().props("mine")["fx:input.gain"] == -10
    assert pipewire.default_sink() == "speakers"

    ctl.kill(process.pid)
    ctl.await_status(flow="stopped")
    start_own_velour(pipewire)
    recorder = Recorder(pipewire)
    play(pipewire, tone())
    ctl("up")
    await_level(recorder, WET)
    assert not pipewire.graph().node("velour")
    assert "your own" in ctl.error(3, "reload")

    ctl("down")
    await_level(recorder, DRY)
    assert pipewire.graph().node("mine")
    ctl("up")
    await_level(recorder, WET)


def test_up_keeps_the_level_of_a_velour_that_was_turned_down(pipewire, ctl):
    pipewire.start_filter(BUILD / "conf/filter-chain.conf")
    ctl("off")
    recorder = Recorder(pipewire)
    play(pipewire, tone())
    await_level(recorder, DRY)
    pipewire.set_volume("velour", 0.2)
    await_level(recorder, DRY + FIFTH)
    start = len(recorder.audio())
    for verb in ("up", "down"):
        ctl(verb)
        recorder.take(0.1)
        await_level(recorder, DRY + FIFTH)
    assert peak_db(recorder.audio()[start:]) < DRY + FIFTH + 0.5


def test_saves_keep_symlinks(pipewire, ctl):
    kept = {ctl.state_file: pipewire.home / "state", ctl.presets / "a.ini": pipewire.home / "a"}
    for link, target in kept.items():
        link.parent.mkdir(parents=True)
        os.symlink(target, link)
    ctl("up")
    ctl("set", "room.size", "73")
    ctl("preset", "save", "a")
    wait_for(lambda: all(link.is_symlink() and target.exists() and "73" in target.read_text()
                         for link, target in kept.items()), "both saves")

"""Tuning by ear: undo, a fair comparison, the arrow keys, and messages that don't mislead."""

import os
import signal
import time

import numpy as np
import pytest
from scipy import signal as filters

from harness import play, wait_for
from harness.engines import ENGINES
from harness.signals import noise
from measure.levels import K_WEIGHTING
from probe import DRY, WET, tone
from terminal import terminal

# The noise repeats after this time, so every measure is of the same sound.
MEASURE_SECONDS = 1.25
DOWN, RIGHT = "\033OB", "\033OC"


def test_undo_brings_back_unsaved_tuning_after_a_restart(velour, speakers, music):
    velour("up")
    velour("set", "input.gain", "-13")
    velour("preset", "next")
    velour("down")
    velour("up")
    assert velour("undo") == "undone: preset next"
    speakers.expect(DRY - 13)
    velour("undo")
    speakers.expect(WET)
    assert "nothing to undo" in velour.error(3, "undo")
    velour("redo")
    speakers.expect(DRY - 13)
    velour("set", "input.gain", "-11")
    assert "nothing to redo" in velour.error(3, "redo")


def test_a_held_key_is_one_change_and_sixty_can_be_undone(velour):
    velour("up")
    for value in range(1, 61):
        velour("set", "room.mix", value)
    for _ in range(5):
        velour("set", "room.mix", "1+")
    velour("off")
    for value in range(60, 0, -1):
        velour("undo")
        assert velour("get", "room.mix") == str(value)
    assert velour("get", "enabled") == "off"


def test_undo_brings_back_bindings_and_the_files_of_presets(pipewire, velour):
    text = "# For the car.\nbass.gain = 9 dB  ; any more rattles\n"
    file = pipewire.write(velour.presets / "car.ini", text)
    velour("up")
    velour("device", "bind", "car")
    velour("set", "bass.gain", "7")
    assert "preset car (changed)" in velour("device", "list")
    assert "undo" in velour.attempt("device", "bind", "hall").stderr
    velour("undo")
    assert velour("get", "bass.gain") == "7"
    velour("preset", "save", "car")
    assert "# For the car.\nbass.gain = 7 dB  ; any more rattles\n" in file.read_text()
    velour("preset", "load", "hall")
    assert "preset hall  bound to car" in velour("device", "list")
    velour("device", "unbind")
    velour("preset", "delete", "car")
    for _ in range(4):
        velour("undo")
    assert file.read_text() == text


def loudness(probe):
    """Of a steady noise. Blocks of 10 ms that a busy machine has dropped are left out."""
    audio = filters.sosfilt(K_WEIGHTING, probe.recording.take(0.25 + MEASURE_SECONDS), axis=0)
    power = (audio[12000:] ** 2).sum(axis=1).reshape(-1, 480).mean(axis=1)
    return 10 * np.log10(power[power >= np.median(power) / 2].mean())


@pytest.mark.parametrize("engine, other", [*((engine, ()) for engine in ENGINES),
                                           (ENGINES[0], ("hall",))])
def test_compare_plays_both_sounds_equally_loud(pipewire, velour, speakers, engine, other):
    looped = np.tile(noise(MEASURE_SECONDS), (24, 1))
    play(pipewire, filters.lfilter([0.3], [1, -0.9], looped, axis=0).astype(np.float32))
    velour("up", "--engine", engine)
    velour("set", "input.gain", "0", "treble.gain", "12")
    # The host has to apply the change, and the engine then takes up to 0.3 s to reach it.
    wait_for(lambda: pipewire.control("treble.gain") == 12, "the change")
    speakers.recording.take(0.5)
    alone = loudness(speakers)
    with terminal(velour, "compare", *other) as screen:
        screen.press("", until="turned down")
        time.sleep(2)
        present = loudness(speakers)
        screen.press(" ", until="B: ")
        assert loudness(speakers) == pytest.approx(present, abs=0.5) and present < alone - 1
        assert pipewire.control("room.enabled" if other else "enabled") == bool(other)
        screen.quit()
    assert loudness(speakers) == pytest.approx(alone, abs=0.2)


@pytest.mark.parametrize("victim", ["compare", "velourd"])
def test_a_killed_comparison_leaves_the_settings_as_they_were(velour, speakers, music, victim):
    velour("up")
    speakers.expect(WET)
    before = velour.status()["values"]
    with terminal(velour, "compare") as screen, speakers.guard(WET):
        screen.press(" ", until="B: the plain sound, turned down by 10.0 dB")
        speakers.expect(WET)
        assert velour.box.control("enabled") == 0
        if victim == "velourd":
            os.kill(velour.service_pid(), signal.SIGKILL)
            velour("up")
    wait_for(lambda: velour.box.control("enabled") == 1, "the settings to return")
    speakers.expect(WET)
    assert velour.status()["values"] == before and "nothing to undo" in velour.error(3, "undo")


@pytest.mark.parametrize("engine", ENGINES)
def test_tune_changes_keys_with_the_arrows(velour, music, engine):
    velour("up", "--engine", engine)
    with terminal(velour, "tune") as screen:
        screen.press("", until="output L" if engine == "native" else "has meters")
        screen.press(DOWN * 4 + RIGHT * 3 + " ", until="")
        wait_for(lambda: velour("get", "suppress.enabled") == "on", "the switch")
        assert velour("get", "suppress.depth") == "1.5"
        screen.quit()
    if engine == "native":
        with terminal(velour, "meter") as screen:
            screen.press("", until="output L")
            screen.quit()


def test_messages_say_what_happened(pipewire, velour):
    velour("up")
    velour("on", "suppress")
    assert "Effects: suppress\n" in velour()
    assert "treble.gain" in velour.error(1, "set", "treble", "2")
    assert "is now 2 dB; to raise it by that much, write 2+" in velour.attempt(
        "set", "bass.gain", "+2").stderr
    assert "0 to 20 dB. The default is 5 dB, and it is now 2 dB" in velour("help", "bass.gain")
    assert "room.size" in velour("help", "room") and "band2" not in velour("help", "eq")
    play(pipewire, tone(), "ZOOM VoiceEngine")
    wait_for(velour.apps, "the app")
    assert 'did you mean "ZOOM VoiceEngine"?' in velour.attempt("app", "exclude", "zoom").stderr

"""Meters, from the native node to the terminal."""

import json

import pytest

from driver import DRY, HZ, WET, tone
from harness import play, wait_for
from harness.signals import noise

native = pytest.mark.parametrize("each_ctl", ["native"], indirect=True)


def readings(pipewire, meter):
    return [json.loads(line) for line in pipewire.log(meter).split("\n")[:-1]]


@native
def test_readings_match_the_signal_and_stop_with_the_watcher(pipewire, velour):
    def watched():
        graph = pipewire.graph()
        return graph.props(graph.velour() + ".meters")["watch"]

    def await_levels(before, after):
        wait_for(lambda: any(abs(reading["input.left"] - before) < 0.1
                             and abs(reading["output.right"] - after) < 0.1
                             for reading in readings(pipewire, meter)[-1:]), "the levels")

    play(pipewire, tone())
    velour.await_status(flow="playing")
    assert not watched()
    meter = velour.spawn("meter", "--json")
    await_levels(DRY, WET)
    velour("reload")
    velour("set", "input.gain", "-20")
    await_levels(DRY, DRY - 20)
    meter.kill()
    wait_for(lambda: not watched(), "the meters to stop")


@native
def test_the_drawing_shows_which_frequency_is_cut(pipewire, velour):
    velour("set", "suppress.enabled", "on", "suppress.depth", "12")
    play(pipewire, noise(25, -35) + tone(dbfs=-25))
    meter = velour.spawn("meter")

    def cut_at_the_tone():
        deepest = [line.split() for line in pipewire.log(meter).split("\n")[:-1]
                   if line.startswith("deepest") and " at " in line]
        return any(float(words[1]) > 3 and abs(float(words[4]) / HZ - 1) < 0.1 for words in deepest)

    wait_for(cut_at_the_tone, "a cut at the tone")
    velour("down")
    assert meter.wait(20) == 2
    frame = [line for line in pipewire.log(meter).splitlines() if line.startswith(("cut", "Hz"))]
    assert any(abs(scale.index("|1k") - cut.index("█")) < 4
               for cut, scale in zip(frame[::2], frame[1::2]) if "█" in cut)


def test_filter_chain_says_how_to_get_meters(ctl):
    ctl.up()
    assert "velourctl up --engine native" in ctl.error(3, "meter")

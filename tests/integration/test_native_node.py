"""The SPA node by itself, with no module around it."""

import json

import numpy as np
import pytest

from harness import BUILD, PipeWire, Recorder, play, pw_link, wait_for
from harness.engines import ALL_EFFECTS, offline
from harness.signals import band_db, noise, sine, tone_db, trim


def create(pipewire, **props):
    """Makes the node in the server, and wires its outputs to the speakers."""
    pipewire.env |= PipeWire.plugin_env()
    pipewire.restart_server()
    pipewire.run("pw-cli", "create-node", "spa-node-factory", json.dumps({
        "factory.name": "velour.effects", "library.name": "velour/libspa-velour",
        "node.name": "velour", "object.linger": True, **props}))
    pipewire.wait_for_sink("velour")
    wire(pipewire, "velour:out", "speakers:playback")


def wire(pipewire, source, sink):
    for channel in ("FL", "FR"):
        pw_link(pipewire, f"{source}_{channel}", f"{sink}_{channel}")


def add_feed(pipewire, name, ports):
    """A sink whose monitor feeds the node, since WirePlumber links no app to a bare one."""
    pipewire.add_sink(name)
    wire(pipewire, f"{name}:monitor", f"velour:{ports}")


def test_spa_inspect_lists_the_factory_its_ports_and_its_controls(sandbox):
    result = sandbox.run("spa-inspect", BUILD / "spa-plugin/velour/libspa-velour.so")
    text = result.stdout + result.stderr
    for word in ("velour.effects", "in_FL", "out_FR", "velour:bass.gain", "velour:room.mix"):
        assert word in text


@pytest.mark.bits
def test_wired_by_hand_it_equals_the_plugin(pipewire):
    create(pipewire)
    pipewire.set_controls(ALL_EFFECTS | {"chorus.enabled": 0})
    add_feed(pipewire, "feed", "in")
    recorder = Recorder(pipewire)
    audio = noise(0.5, dbfs=-14)
    play(pipewire, audio, target="feed").wait()
    recorder.take(0.2)
    expected = offline(pipewire, audio, recorder.audio(), ALL_EFFECTS | {"chorus.enabled": 0})
    assert len(expected) > 0.49 * pipewire.rate
    assert np.array_equal(trim(recorder.audio())[:len(expected)], expected)
    latencies = pipewire.graph().ports("velour", "input")[0]["info"]["params"]["Latency"]
    assert [each["minRate"] for each in latencies if each["direction"] == "Input"] == [96]


def test_the_sidechain_ports_steer_the_cut(pipewire):
    create(pipewire, **{"velour.sidechain": True})
    pipewire.set_controls({"suppress.sidechain": 1, "suppress.depth": 12})
    add_feed(pipewire, "feed", "in")
    add_feed(pipewire, "key", "side")
    recorder = Recorder(pipewire)
    play(pipewire, noise(60), target="feed")
    wait_for(lambda: recorder.take(0.1).all(), "the music")
    alone = band_db(recorder.take(1), 1950, 2050)
    play(pipewire, sine(2000, 60, dbfs=-10), name="voice", target="key")
    wait_for(lambda: band_db(recorder.take(0.5), 1950, 2050) < alone - 6, "a cut at 2 kHz")
    assert tone_db(recorder.take(0.2), 2000) < -50


def test_it_follows_the_rate_of_a_running_graph(pipewire):
    create(pipewire)
    pipewire.set_controls({"suppress.enabled": 0, "bass.gain": 10})
    add_feed(pipewire, "feed", "in")
    play(pipewire, sine(140, 60, dbfs=-50), target="feed")
    pipewire.wait_for_link("app", "feed")
    pipewire.set_clock(96000, 2048)
    recorder = Recorder(pipewire)
    wait_for(lambda: 4.8 < tone_db(recorder.take(0.3), 140, rate=96000) + 50 < 5.3,
             "the middle of the bass shelf")

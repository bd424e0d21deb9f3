"""What filter-chain and the native node must both do."""

import numpy as np
import pytest

from harness import BUILD, Recorder, play, play_and_record, wait_for
from harness.engines import ALL_EFFECTS, ENGINES, config, offline, shipped
from harness.signals import noise, sine, tone_db, trim

pytestmark = pytest.mark.parametrize("engine", ENGINES)

BASS_ONLY = {"suppress.enabled": 0, "bass.headroom": 0}


def music():
    """Loud enough for the limiter, with a resonance for the suppressor."""
    return noise(0.7, dbfs=-14) + sine(2500, 0.7, dbfs=-12) + sine(60, 0.7, dbfs=-12)


def assert_same_bits(pipewire, values):
    recording = play_and_record(pipewire, music())
    expected = offline(pipewire, music(), recording, values)
    assert len(expected) > 0.69 * pipewire.rate
    assert not np.array_equal(expected[:1000], music()[:1000])
    assert np.array_equal(trim(recording)[:len(expected)], expected)


@pytest.mark.bits
def test_the_shipped_config_equals_the_offline_result(pipewire, engine):
    pipewire.start_filter(BUILD / "conf" / f"{engine}.conf")
    assert_same_bits(pipewire, {})


@pytest.mark.bits
def test_an_edited_config_with_every_effect_equals_the_offline_result(pipewire, engine):
    pipewire.start_filter(config(pipewire, engine, ALL_EFFECTS))
    assert_same_bits(pipewire, ALL_EFFECTS)


@pytest.mark.bits
def test_the_dynamics_and_stereo_stages_equal_the_offline_result(pipewire, engine):
    values = {"level.enabled": 1, "compress.enabled": 1, "bass.harmonics": 50, "stereo.width": 150,
              "crossfeed.enabled": 1, "treble.gain": 3}
    pipewire.start_filter(config(pipewire, engine, values))
    assert_same_bits(pipewire, values)


@pytest.mark.bits
def test_controls_set_while_idle_apply_to_the_next_stream(pipewire, engine):
    pipewire.start_filter(config(pipewire, engine))
    pipewire.set_controls(ALL_EFFECTS)
    assert_same_bits(pipewire, ALL_EFFECTS)
    assert pipewire.control("room.mix") == 40


@pytest.mark.bits
def test_every_band_of_both_equalisers_can_be_set(pipewire, engine):
    pipewire.start_filter(config(pipewire, engine))
    values = {}
    for layer in ("eq", "correction"):
        for band in range(1, 65):
            rows = {"type": 1, "frequency": 250 * band, "gain": band % 5 - 2.5, "q": 8,
                    "channel": band % 3}
            values |= {f"{layer}.band{band}.{row}": value for row, value in rows.items()}
    keys = list(values)
    for first in range(0, len(keys), 10):  # pw-cli has a small buffer
        pipewire.set_controls({key: values[key] for key in keys[first:first + 10]})
    assert_same_bits(pipewire, values)
    assert pipewire.control("correction.band64.frequency") == 16000


@pytest.mark.bits
def test_the_master_switch_gives_the_input_back(pipewire, engine):
    pipewire.start_filter(config(pipewire, engine, {"enabled": 0}))
    assert np.array_equal(trim(play_and_record(pipewire, music())), music())


def test_pw_cli_changes_the_bass_while_it_plays(pipewire, engine):
    pipewire.start_filter(config(pipewire, engine, BASS_ONLY))
    recorder = Recorder(pipewire)
    play(pipewire, sine(20, 30, dbfs=-50))

    def boost_is(db):
        return abs(tone_db(recorder.take(0.25), 20) + 50 - db) < 0.2

    wait_for(lambda: boost_is(5), "the default boost")
    pipewire.set_controls({"bass.gain": 15})
    wait_for(lambda: boost_is(15), "the new boost")
    assert pipewire.control("bass.gain") == 15


@pytest.mark.bits
def test_the_drop_in_loads_into_another_config(pipewire, engine):
    """PipeWire 1.x ships filter-chain.conf for its service. Before that, we stand in for it."""
    folder = pipewire.config / "pipewire"
    if pipewire.version < (1, 0):
        head = shipped("filter-chain").split("    {   name = libpipewire-module-filter-chain")[0]
        pipewire.write(folder / "filter-chain.conf", head + "]")
    pipewire.write(folder / "filter-chain.conf.d/velour.conf", shipped(f"drop-in-{engine}"))
    pipewire.start_filter("filter-chain.conf")
    assert_same_bits(pipewire, {})


def test_apps_play_on_when_the_filter_is_killed(pipewire, engine):
    process = pipewire.start_filter(config(pipewire, engine, {"input.gain": -12}))
    recorder = Recorder(pipewire)
    play(pipewire, sine(100, 30))
    pipewire.wait_for_link("app", "velour")
    process.kill()
    wait_for(lambda: abs(tone_db(recorder.take(0.1), 100) + 30) < 0.01, "the unprocessed tone")

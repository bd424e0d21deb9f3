"""The Debian package with real BlueZ, and an emulated headset that has settings of its own."""

import numpy as np
import pytest

from desktop.probe import (
    DRY, GAP_DB, LOUDER_DB, MAX_GAP_SECONDS, WITHIN_DB, gap_seconds, levels, outline,
    volume_db)
from guest import CARD_DB, RATE
from headset import CALL_RATE, Headset

# The music is two tones. The headset's preset lowers both, and its correction the upper one.
TONES_HZ = (300, 2000)
PLAIN = np.array([DRY, DRY])
ORDINARY = PLAIN - 10
CORRECTED = PLAIN - 3 - [0, 12]
SETTINGS = """velourctl up
velourctl set bass.enabled off suppress.enabled off input.gain -3
velourctl preset save cans
velourctl set input.gain -10
velourctl device bind cans
echo 'Filter 1: ON PK Fc 2000 Hz Gain -12 dB Q 3' >eq.txt
velourctl eq import eq.txt
velourctl down"""
MAKE_MUSIC = f"""python3 -c 'import math, struct, wave
period = [sum(math.sin(2 * math.pi * hz * i / {RATE}) for hz in {TONES_HZ}) for i in range(480)]
with wave.open("music.wav", "wb") as file:
    file.setparams((1, 2, {RATE}, 0, "NONE", ""))
    file.writeframes(b"".join(struct.pack("<h", round(32768 * 10 ** ({DRY} / 20) * x))
                              for x in period) * 30000)'"""
START = "systemd-run --user --collect -u"
SETTLE = "sleep 3"
STEADY_WINDOWS = 50
# With or without Velour, the emulated link loses a packet now and then, which dents one window.
DENTED_WINDOWS = 2


def course(audio, rate=RATE):
    """The level of each tone on the first channel: a row for each window."""
    return np.column_stack([levels(audio, hz, rate)[:, 0] for hz in TONES_HZ])


def assert_arrives(heard, level, loudest=None):
    """The tones end up steady at `level`, with no jump and one short gap at most once begun."""
    story = " and ".join(outline(heard[:, [tone]]) for tone in range(len(TONES_HZ)))
    assert len(heard) >= STEADY_WINDOWS, story
    is_off = (np.abs(heard[-STEADY_WINDOWS:] - level) >= WITHIN_DB).any(axis=1)
    assert is_off.sum() <= DENTED_WINDOWS, f"not {level}: {story}"
    assert (heard - (level if loudest is None else loudest)).max() < LOUDER_DB, f"a jump: {story}"
    missing = (heard < level - GAP_DB).any(axis=1)
    assert sum(gap_seconds(missing[np.argmin(missing):])) <= MAX_GAP_SECONDS, f"a gap: {story}"


@pytest.fixture(scope="module")
def paired(booted):
    headset = Headset(booted)
    booted.run(MAKE_MUSIC)
    booted.run("pactl set-sink-volume @DEFAULT_SINK@ 100%")
    headset.pair()
    headset.connect()
    booted.run(SETTINGS)
    headset.switch_off()
    return headset


@pytest.fixture
def guest(booted, paired):
    """It plays music on the card, with no Velour."""
    booted.run(f"{START} music pw-play music.wav; {SETTLE}")
    yield booted
    print(booted.run("journalctl --user -n 40 --no-pager"))
    booted.run("systemctl --user stop music call || true; velourctl down")
    paired.switch_off()


@pytest.fixture
def headset(paired, guest):
    return paired


def hear(device, guest, command=SETTLE):
    start = device.frames()
    guest.run(command)
    return course(device.audio(start))


def test_the_headset_gets_its_settings_and_applies_the_volume_once(guest, headset):
    def assert_volume(percent, level):
        heard = hear(headset, guest, f"pactl set-sink-volume @DEFAULT_SINK@ {percent}%; sleep 1")
        assert_arrives(heard, level)
        assert volume_db(headset.volume()) == pytest.approx(volume_db(percent / 100), abs=0.5)

    headset.connect()
    guest.run(SETTLE)
    assert_volume(50, PLAIN)
    half = headset.volume()
    assert_arrives(hear(headset, guest, f"velourctl up; {SETTLE}"), CORRECTED, PLAIN)
    assert headset.volume() == half
    assert_volume(30, CORRECTED)
    guest.run("velourctl doctor")
    assert_volume(50, CORRECTED)
    heard = hear(headset, guest, f"velourctl down; {SETTLE}")
    assert_arrives(heard[-STEADY_WINDOWS:], PLAIN)
    assert headset.volume() == half


def test_the_headset_comes_and_goes_with_no_jump_and_no_lost_sound(guest, headset):
    def come_and_go(on_card, on_headset):
        card_start, headset_start = guest.frames(), headset.frames()
        headset.connect()
        guest.run(SETTLE)
        assert_arrives(course(headset.audio(headset_start)), on_headset)
        assert (course(guest.audio(card_start)) - CARD_DB - on_card).max() < LOUDER_DB

        card_start = guest.frames()
        headset.switch_off()
        guest.run(SETTLE)
        assert_arrives(course(guest.audio(card_start)) - CARD_DB, on_card)

    come_and_go(PLAIN, PLAIN)
    guest.run(f"velourctl up; {SETTLE}")
    for _ in range(3):
        come_and_go(ORDINARY, CORRECTED)


def test_the_headset_keeps_its_settings_in_a_call_and_after_it(guest, headset):
    def start_call():
        guest.run(f"{START} call parec --property=media.role=phone /dev/null")
        headset.await_profile("headset-head-unit")
        guest.run(SETTLE)

    def call(level):
        assert_arrives(course(headset.record_call(start_call), CALL_RATE), level)
        start = headset.frames()
        guest.run("systemctl --user stop call")
        headset.await_profile("a2dp-sink")
        guest.run(SETTLE)
        assert_arrives(course(headset.audio(start)), level)

    headset.connect()
    guest.run(SETTLE)
    call(PLAIN)
    guest.run(f"velourctl up; {SETTLE}")
    call(CORRECTED)

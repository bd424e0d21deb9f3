"""The Debian package under a real systemd, with an emulated USB sound card."""

import numpy as np
import pytest

from guest import CARD_DB

MARK_DB = -10
TONE_DB = 20 * np.log10(8000 / 32768)
# WirePlumber gives a new card this volume. No test sets another, since 0.4 may not save it.
VOLUME_DB = 60 * np.log10(0.4)
RESTARTS = 8
MAKE_TONE = """python3 -c 'import math, struct, wave
with wave.open("tone.wav", "wb") as file:
    file.setparams((1, 2, 48000, 0, "NONE", ""))
    file.writeframes(b"".join(struct.pack("<h", int(8000 * math.sin(i * math.pi / 24)))
                              for i in range(48)) * 1000)'"""
SERVICE_PID = "systemctl --user show --value -p MainPID velourd"
IN_PLACE = "velourctl status --json | grep -Eq '\"flow\": *\"(idle|playing)\"'"
FILTERS = "pgrep -f '^pipewire -c .*velour/device-'"


def level(guest):
    start = guest.frames()
    guest.run("pw-play tone.wav")
    audio = guest.audio(start)[:, 0]
    peaks = np.abs(audio[:len(audio) // 480 * 480]).reshape(-1, 480).max(axis=1)
    assert (peaks > 0).sum() > 50, "the tone is missing"
    return 20 * np.log10(np.median(peaks[peaks > 0]))


@pytest.fixture(scope="module")
def booted(booted):
    booted.run(f"{MAKE_TONE}; sleep 3")
    assert_effects(booted, False)
    booted.run(f"velourctl up; velourctl set bass.enabled off suppress.enabled off "
               f"input.gain {MARK_DB}; velourctl down")
    return booted


@pytest.fixture
def guest(booted):
    yield booted
    print(booted.run("journalctl --user -n 40 --no-pager"))
    booted.run("systemctl --user start pipewire wireplumber; "
               "if command -v velourctl; then velourctl down --autostart; fi")
    if not booted.plugged:
        booted.plug()
    booted.await_card()


def assert_effects(guest, present=True):
    volume = guest.run("pactl get-sink-volume @DEFAULT_SINK@")
    expected = TONE_DB + VOLUME_DB + CARD_DB + MARK_DB * present
    assert level(guest) == pytest.approx(expected, abs=0.5), volume


def test_up_and_down_leave_no_unit_active_or_stale(guest):
    guest.run("velourctl up --autostart; systemctl --user start velour")
    assert "yes" not in guest.run("systemctl --user show -p NeedDaemonReload velour velourd")
    assert "velour.service" in guest.run("systemctl --user show -p Wants default.target")
    assert_effects(guest)
    guest.run("velourctl down")
    guest.until("! systemctl --user is-active velour velourd")
    assert_effects(guest, False)


def test_the_router_gets_real_time_from_rtkit(guest):
    guest.run("velourctl up")
    guest.until("chrt -p $(pgrep -x velour-router) | grep -q SCHED_RR")


def test_a_killed_filter_or_service_comes_back_once(guest):
    guest.run(f"velourctl up; kill -9 $({FILTERS}); sleep 3")
    # The next velourd would replace a filter that is idle, since that has lost its card.
    guest.run("systemd-run --user --collect -u silence pacat /dev/zero; sleep 1")
    before = guest.run(FILTERS).split()
    guest.run(f"kill -9 $({SERVICE_PID}); sleep 3; systemctl --user is-active velourd")
    assert len(before) == 1 and guest.run(FILTERS).split() == before
    guest.run("systemctl --user stop silence")
    assert_effects(guest)


def test_restarts_of_pipewire_keep_the_card(guest):
    guest.run("velourctl up")
    for _ in range(RESTARTS):
        guest.run("systemctl --user reset-failed; systemctl --user restart pipewire; sleep 1")
        guest.until(IN_PLACE)
    assert_effects(guest)


def test_a_stopped_pipewire_stays_stopped(guest):
    guest.run("velourctl up; systemctl --user stop pipewire.service; sleep 6")
    assert guest.run("systemctl --user is-active pipewire || true") == "inactive"
    guest.run("systemctl --user start pipewire wireplumber")
    guest.until(IN_PLACE)
    assert_effects(guest)


def test_a_login_with_no_device_is_not_held_up(guest):
    guest.unplug()
    assert "no output device" in guest.run("! velourctl up 2>&1")
    guest.run("velourctl up --autostart")
    guest.log_in_again()
    guest.until("[ $(systemctl --user is-system-running) != starting ]", timeout=10)
    guest.until("[ $(systemctl --user is-active velour) = inactive ]", timeout=15)
    guest.plug()
    guest.until(IN_PLACE)
    assert_effects(guest)


def test_a_reinstall_hands_over_and_a_removal_leaves(guest):
    before = guest.run(f"velourctl up; {SERVICE_PID}; {FILTERS}").split()
    guest.run("dpkg -i /home/user/velour_*.deb", root=True)
    guest.until(f"! kill -0 {before[0]} && ! kill -0 {before[1]} && {IN_PLACE}")
    assert_effects(guest)
    guest.run("dpkg -r velour", root=True)
    guest.until(f"! pgrep -x velourd && ! {FILTERS}")
    assert_effects(guest, False)

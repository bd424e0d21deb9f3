"""A user has turned the volume up to make up for a device's settings. No command makes it jump."""

import contextlib
import re
import shutil
import time

import numpy as np
import pytest
import soundfile

import software
from ctl.driver import BUS
from ctl.pulse import PulseAudio
from harness import play, play_and_record, wait_for
from harness.engines import ENGINES, config
from harness.signals import RATE, noise, trim
from probe import DRY, WINDOW_SECONDS, Probe, outline, tone
from terminal import terminal
from user import Velour

CUT = -10
CORRECTION = "Preamp: -10 dB\nFilter 1: ON LSC Fc 60 Hz Gain 10 dB Q 0.7\n"
PLAIN = {"bass.enabled": 0, "suppress.enabled": 0}


def correct(velour, text=CORRECTION):
    return velour("eq", "import", velour.box.write(velour.box.dir / "eq.txt", text))


def response(box, taps, name="room.wav"):
    soundfile.write(box.dir / name, np.r_[taps, np.zeros(999)], RATE, "FLOAT", format="WAV")
    return box.dir / name


def preset(box, name, text):
    return box.write(box.config / f"velour/presets/{name}.ini", text)


def said(velour, *command):
    done = velour.attempt(*command)
    assert done.returncode == 0, done.stderr
    return done.stderr


def decibels(text):
    return float(re.search(r"([\d.]+) dB", text)[1])


@contextlib.contextmanager
def rising(probe, before, after):
    """Its block starts a rise, which takes two seconds from a twentieth of the way to the end."""
    start = probe.recording.frames()
    yield
    probe.expect(after)
    heard = probe.since(start)
    level, margin = heard[:, 0], (after - before) / 20
    seconds = (np.argmax(level > after - margin) - np.argmax(level > before + margin))
    assert seconds * WINDOW_SECONDS >= 2, outline(heard)
    probe.assert_never_over(after, start)


@pytest.fixture(params=[*ENGINES, "pulseaudio", "pulseaudio-rewinds"])
def anywhere(request):
    """Velour, which leaves the tone as it is, and the speakers that play it."""
    with contextlib.ExitStack() as stack:
        if request.param in ENGINES:
            velour, probe = map(request.getfixturevalue, ("velour", "speakers"))
            play(velour.box, tone())
        elif shutil.which("pulseaudio"):
            box = PulseAudio(rewinds=request.param.endswith("rewinds"))
            stack.enter_context(contextlib.closing(box)).start()
            velour = Velour(box)
            probe = Probe(software.pulse_record(box, "speakers.monitor"), "speakers")
            box.play(tone())
        else:
            pytest.skip("needs PulseAudio")
        velour.write_state(values=PLAIN)
        velour("up", *(["--engine", request.param] if request.param in ENGINES else []))
        velour.await_status(flow="playing")
        probe.expect(DRY)
        yield velour, probe


@pytest.fixture
def playing(velour, speakers, music):
    velour.write_state(values=PLAIN)
    velour("up")
    velour.await_status(flow="playing")


def test_gains_that_cancel_change_without_a_burst(anywhere):
    velour, probe = anywhere
    with probe.guard(DRY):
        for _ in range(2):
            velour("set", "output.gain", -30, "eq.preamp", 15)
            probe.expect(DRY - 15)
            velour("preset", "load", "default")
            probe.expect(DRY)


def test_a_response_and_its_make_up_change_without_a_burst(pipewire, velour, speakers, playing):
    # At another rate, and long, so that it takes many blocks to load.
    for name, db, makeup in ("soft", -20, "eq.preamp = 20"), ("loud", 20, "output.gain = -20"):
        taps = np.r_[10 ** (db / 20), np.full(200000, 1e-9)]
        soundfile.write(pipewire.dir / f"{name}.wav", taps, 44100, "FLOAT")
        preset(pipewire, name, f"ir = {pipewire.dir}/{name}.wav\n{makeup}\n")
    with speakers.guard(DRY):
        for name in "soft", "loud", "default", "loud", "soft":
            velour("preset", "load", name)
            speakers.recording.take(0.5)
            speakers.expect(DRY)
        for name in "loud", "soft", "default":
            velour("preset", "load", name)
        speakers.recording.take(1)
        speakers.expect(DRY)


def test_off_keeps_the_level_and_clearing_rises_slowly(anywhere):
    velour, probe = anywhere
    correct(velour)
    probe.expect(DRY + CUT)
    with probe.guard(DRY + CUT):
        for state in "off", "on", "off", "on":
            assert velour("toggle").strip() == state
            probe.recording.take(0.4)
            probe.expect(DRY + CUT)
            assert ("turned down by 10.0 dB" in velour()) == (state == "off")
    with rising(probe, DRY + CUT, DRY):
        assert decibels(said(velour, "eq", "clear")) == -CUT
    velour("undo")
    probe.expect(DRY + CUT)
    with rising(probe, DRY + CUT, DRY):
        assert decibels(said(velour, "down")) == -CUT
    assert not re.search('bypass|rise|audition|"enabled": 0', velour.state_file.read_text())


@pytest.mark.parametrize("engine", ENGINES)
def test_off_holds_for_a_new_instance_and_without_the_service(velour, speakers, playing, engine):
    correct(velour)
    velour("off")
    speakers.expect(DRY + CUT)
    with speakers.guard(DRY + CUT):
        velour("up", "--engine", engine)
        velour("reload")
        revive = velour.disable_service("dead")
        speakers.expect(DRY + CUT)
        revive()
        speakers.expect(DRY + CUT)
    assert "bypass" not in velour("export")
    with rising(speakers, DRY + CUT, DRY):
        velour("eq", "clear")


@pytest.mark.bits
def test_off_is_bit_for_bit_where_no_setting_is_the_devices_own(pipewire, velour):
    audio = noise(1)
    velour("up")
    correct(velour)
    velour("off")
    velour("eq", "clear")
    assert np.array_equal(trim(play_and_record(pipewire, audio)), audio)


def test_off_follows_the_volume_where_loudness_does(pipewire, velour, speakers, playing):
    def level():
        speakers.recording.take(0.5)
        return float(np.median(speakers.listen()))

    velour("on", "loudness")
    pipewire.set_volume("speakers", 10 ** (-30 / 60))
    on = level()
    assert on < DRY - 30 + CUT
    velour("off")
    assert level() == pytest.approx(on, abs=0.5)
    pipewire.set_volume("speakers", 1)
    assert level() == pytest.approx(DRY, abs=0.3)


@pytest.mark.parametrize("engine", ENGINES)
def test_compare_matches_a_corrected_device_without_a_burst(velour, speakers, playing, engine):
    velour("up", "--engine", engine)
    correct(velour)
    velour("set", "input.gain", -6)
    speakers.expect(DRY + CUT - 6)
    with terminal(velour, "compare") as screen, speakers.guard(DRY + CUT - 6):
        for side in "B: the plain sound, turned down by 6.0 dB", "A: ", "B: ":
            screen.press(" ", until=side)
            speakers.recording.take(0.5)
            speakers.expect(DRY + CUT - 6)
        screen.quit()
        speakers.expect(DRY + CUT - 6)


CAUSES = {
    "ir-clear": ([("ir", "load", "room.wav")], ("ir", "clear")),
    "undo": ([("eq", "import", "low.txt")], ("undo",)),
    "redo": ([("eq", "import", "low.txt"), ("eq", "clear"), ("undo",)], ("redo",)),
    "import": ([("eq", "import", "low.txt")], ("eq", "import", "high.txt")),
    "unbind": ([("device", "bind", "quiet")], ("device", "unbind")),
    "preset": ([("device", "bind", "quiet")], ("preset", "load", "default")),
    "own-effect": ([("device", "bind", "quiet")], ("off", "eq")),
    "reset": ([("set", "--device", "speakers", "output.gain", CUT)], ("reset",)),
}


@pytest.mark.parametrize("cause", CAUSES)
def test_whatever_takes_the_attenuation_away_rises_slowly(pipewire, velour, speakers, playing,
                                                          cause):
    response(pipewire, 10 ** (CUT / 20))
    preset(pipewire, "quiet", f"eq.preamp = {CUT}\nsuppress.enabled = off\n")
    pipewire.write(pipewire.dir / "low.txt", CORRECTION)
    pipewire.write(pipewire.dir / "high.txt", CORRECTION.replace("-10", "0"))
    steps, command = CAUSES[cause]
    for step in steps:
        velour(*step)
    speakers.expect(DRY + CUT)
    with speakers.guard(DRY + CUT):
        velour("off")
        speakers.recording.take(0.3)
        velour("on")
        speakers.expect(DRY + CUT)
    with rising(speakers, DRY + CUT, DRY):
        assert decibels(said(velour, *command)) == pytest.approx(-CUT, abs=0.2)


def test_loudness_goes_slowly_for_any_caller(pipewire, velour, speakers, playing):
    velour("on", "loudness")
    pipewire.set_volume("speakers", 10 ** (-20 / 60))
    speakers.recording.take(0.5)
    before = float(np.median(speakers.listen()))
    with rising(speakers, before, DRY - 20):
        pipewire.run("busctl", "--user", "call", *BUS, "Toggle", "s", "loudness.enabled")
    velour("on", "loudness")
    assert decibels(said(velour, "off", "loudness")) == pytest.approx(DRY - 20 - before, abs=0.3)


def test_a_gain_that_is_set_by_name_is_heard_at_once(velour, speakers, playing):
    correct(velour)
    velour("set", "--device", "speakers", "output.gain", -20)
    speakers.expect(DRY + CUT - 20)
    assert said(velour, "set", "output.gain", 0) == ""
    speakers.recording.take(0.3)
    assert np.median(speakers.listen()) == pytest.approx(DRY + CUT, abs=0.3)


def test_down_waits_for_nothing_while_nothing_plays(velour, speakers):
    velour("up")
    correct(velour)
    start = time.monotonic()
    assert decibels(said(velour, "down")) == 20
    assert time.monotonic() - start < 2


def test_a_rise_ends_by_itself_if_the_service_dies(velour, speakers, playing):
    correct(velour)
    speakers.expect(DRY + CUT)
    with rising(speakers, DRY + CUT, DRY):
        velour("eq", "clear")
        revive = velour.disable_service("dead")
    with speakers.stays(DRY):
        revive()


@pytest.mark.parametrize("mishap", ["death", "up"])
def test_a_down_that_is_cut_short_leaves_the_settings(pipewire, velour, speakers, playing, mishap):
    correct(velour)
    speakers.expect(DRY + CUT)
    pipewire.spawn("busctl", "--user", "call", *BUS, "Down")
    wait_for(lambda: np.median(speakers.listen()) > DRY + CUT + 1, "the rise to begin")
    with speakers.guard(DRY + CUT / 3):
        if mishap == "death":
            velour.disable_service("dead")
        velour("up")
        speakers.expect(DRY + CUT)
    assert velour.status()["enabled"] and velour.status()["up"]


@pytest.mark.parametrize("engine", ENGINES)
def test_down_leaves_no_gain_in_a_velour_of_the_users_own(pipewire, velour, speakers, engine):
    velour.write_state(values=PLAIN)
    pipewire.start_filter(config(pipewire, engine))
    play(pipewire, tone())
    velour("up")
    correct(velour)
    speakers.expect(DRY + CUT)
    velour.await_status(flow="playing")
    with rising(speakers, DRY + CUT, DRY):
        velour("down")
    velour("up")
    speakers.expect(DRY + CUT)
    assert velour.status()["enabled"]


def test_a_file_that_would_boost_too_much_is_turned_down(pipewire, velour, speakers, playing):
    report = correct(velour, "Preamp: 2 dB\nFilter: ON PK Fc 90 Hz Gain 10 dB Q 1")
    assert "turned down" not in report
    report = correct(velour, "Preamp: 9 dB\nFilter: ON PK Fc 1000 Hz Gain 9 dB Q 20")
    assert "turned down by 6.0 dB" in report and "minus" in report
    speakers.expect(DRY + 12)
    velour("eq", "clear")
    # It rings at 1 kHz, by 20 dB more than it passes, and leaves pink noise about as it is.
    n = np.arange(RATE // 10)
    taps = np.exp(-n / 200) * np.cos(2 * np.pi * 1000 * n / RATE) / 100 * 6
    assert "raised some frequencies" in velour("ir", "load", response(pipewire, taps))
    speakers.expect(DRY + 12.2)


def test_app_exclude_says_how_much_louder_the_app_will_be(velour, speakers, playing):
    assert said(velour, "app", "exclude", "app") == ""
    velour("app", "include", "app")
    correct(velour)
    velour("set", "output.gain", -5)
    speakers.expect(DRY + CUT - 5)
    assert "app will be 15.0 dB louder" in said(velour, "app", "exclude", "app")
    speakers.expect(DRY)

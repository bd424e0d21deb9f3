"""A device's own equaliser and impulse response, and what comes over from Easy Effects."""

import json

import numpy as np
import pytest
import soundfile

from harness import BUILD, play, play_and_record, wait_for
from harness.engines import ENGINES
from harness.signals import RATE, noise, trim
from probe import DRY, WET, Probe, tone, volume_db

TEXT = "Preamp: -2 dB\nFilter 1: ON PK Fc 1000 Hz Gain -4 dB Q 2\n"
CORRECTED = WET - 6


@pytest.fixture
def file(pipewire):
    return pipewire.write(pipewire.dir / "HD 1 ParametricEQ.txt", TEXT)


def response(box, gain, name="room.wav"):
    soundfile.write(box.dir / name, np.r_[gain, np.zeros(999)], RATE, "FLOAT", format="WAV")
    return box.dir / name


@pytest.mark.parametrize("engine", ENGINES)
def test_a_correction_outlasts_its_file_presets_and_restarts(velour, speakers, music, file, engine):
    velour("up", "--engine", engine)
    speakers.expect(WET)
    velour("preset", "save", "mine")
    with speakers.guard(WET, CORRECTED):
        velour("eq", "import", file)
        speakers.expect(CORRECTED)
    file.unlink()
    assert file.name in velour() and file.name in velour("device", "list")
    assert "correction" not in velour("export") + velour("list") + velour("preset", "show")
    velour("reset")
    velour("preset", "load", "mine")
    velour("down")
    speakers.expect(DRY)
    velour("up")
    speakers.expect(CORRECTED)
    velour("off")
    speakers.expect(DRY - 3.5)  # what the preamp and the bell take off 500 Hz to 2 kHz
    velour("on")
    velour("eq", "clear")
    speakers.expect(WET)
    velour("undo")
    speakers.expect(CORRECTED)


def test_it_stays_with_its_device_and_returns_with_it(pipewire, velour, speakers, phones, music,
                                                      file):
    velour("up")
    other = play(pipewire, tone(), "other", target="phones")
    speakers.expect(WET)
    with speakers.stays(WET):
        velour("eq", "import", file, "phones")
        phones.expect(CORRECTED)
        other.kill()
    pipewire.remove_sink("phones")
    wait_for(lambda: "not plugged in)  corrected" in velour("device", "list"), "the unplugging")
    speakers.expect(WET)
    pipewire.add_sink("phones")
    phones = Probe.on(pipewire, "phones")
    play(pipewire, tone(), "other", target="phones")
    phones.expect(CORRECTED)


def test_show_and_export_give_it_back_and_a_bad_file_changes_nothing(pipewire, velour, file):
    velour("up")
    assert "no equaliser" in velour("eq", "show")
    velour("eq", "import", file)
    shown = velour.json("eq", "show")
    assert shown["bands"] == [
        {"type": "bell", "frequency": 1000, "gain": -4, "q": 2, "channel": "both"}]
    assert min(shown["left"]) == pytest.approx(-6, abs=0.3) and "-6 dB" in velour("eq", "show")
    file.write_text(velour("eq", "export"))
    velour("eq", "clear")
    velour("eq", "import", file)
    file.write_text(TEXT.replace("-4", "nan"))
    assert ":2:" in velour.error(1, "eq", "import", file)
    assert velour.json("eq", "show") == shown


def test_a_response_is_swapped_in_with_no_gap_and_no_jump(pipewire, velour, speakers, music):
    velour("up")
    speakers.expect(WET)
    with speakers.guard(WET, CORRECTED):
        velour("ir", "load", response(pipewire, 0.5))
        speakers.expect(CORRECTED)
        assert "turned down" in velour("ir", "load", response(pipewire, 8))
        speakers.expect(WET)
        velour("undo")
        speakers.expect(CORRECTED)
    (pipewire.dir / "room.wav").unlink()
    with speakers.guard(CORRECTED):
        velour("reload")
        speakers.expect(CORRECTED)
    assert velour.json("ir", "show")["db"] == pytest.approx([-6.02] * 71, abs=0.05)
    velour("ir", "clear")
    speakers.expect(WET)


def test_without_its_response_the_sound_goes_on_and_says_why(pipewire, velour, speakers, music):
    preset = pipewire.write(pipewire.dir / "cave.ini", "ir = room.wav\ninput.gain = -10\n"
                            "bass.enabled = off\nsuppress.enabled = off\n")
    velour("up")
    assert "room.wav" in velour.attempt("preset", "load", "cave.ini").stderr
    speakers.expect(WET)
    response(pipewire, 0.5)
    velour("preset", "load", preset)
    speakers.expect(CORRECTED)
    velour.await_status(problem="")
    velour("up", "--engine", "filter-chain")
    speakers.expect(WET)
    assert "--engine native" in velour.status()["problem"]
    assert "--engine native" in velour.error(3, "ir", "load", "room.wav")


@pytest.mark.bits
def test_live_sound_has_the_bits_of_velour_render(pipewire, velour, file):
    audio, taps = noise(1), noise(0.05, -45)
    soundfile.write(pipewire.dir / "room.wav", taps, RATE, "FLOAT")
    soundfile.write(pipewire.dir / "in.wav", audio, RATE, "FLOAT")
    velour("up")
    velour("set", "limiter.lookahead", "off")
    velour("eq", "import", file)
    velour("ir", "load", "room.wav")
    velour("reload")
    pipewire.run(BUILD / "render/velour-render", "in.wav", "out.wav", "--format=float",
                 "--eq", file, "--ir=room.wav", "-sinput.gain=-10", "-sbass.enabled=0",
                 "-ssuppress.enabled=0", "-slimiter.lookahead=0")
    rendered = soundfile.read(pipewire.dir / "out.wav", dtype="float32")[0]
    assert np.array_equal(trim(play_and_record(pipewire, audio))[:RATE], rendered)


@pytest.mark.parametrize("engine", ENGINES)
def test_loudness_follows_the_devices_volume(pipewire, velour, speakers, engine):
    play(pipewire, tone(100) + tone(1000))
    velour("up", "--engine", engine)
    velour("on", "loudness")
    speakers.expect(WET, hz=100)
    pipewire.set_volume("speakers", 10 ** (-20 / 60))

    def lift():
        return np.median(speakers.listen(100)) - np.median(speakers.listen(1000))

    wait_for(lambda: abs(lift() - 6.2) < 1, "the bass to be lifted")
    velour("off", "loudness")
    speakers.expect(WET + volume_db(10 ** (-20 / 60)), hz=100)


def test_one_command_brings_over_all_of_easy_effects(pipewire, velour, speakers, music):
    home = pipewire.dir / "home"
    theirs = home / ".var/app/com.github.wwmm.easyeffects/config/easyeffects"
    pipewire.write(theirs / "output/Half.json", json.dumps({"output": {
        "blocklist": ["Game"], "plugins_order": ["convolver#0"],
        "convolver#0": {"kernel-name": "half", "autogain": False}}}))
    pipewire.write(theirs / "input/Voice.json", json.dumps({"input": {"plugins_order": []}}))
    pipewire.write(theirs / "autoload/output/speakers:.json", json.dumps(
        {"device": "speakers", "device-profile": "", "preset-name": "Half"}))
    (theirs / "irs").mkdir()
    response(pipewire, 0.5).rename(theirs / "irs/half.irs")
    response(pipewire, 0.1).rename(theirs / "irs/unused.irs")

    def files():
        return {path: path.read_bytes() for path in theirs.rglob("*") if path.is_file()}

    before = files()
    report = velour("preset", "import", env={"HOME": str(home)})
    assert "microphone" in report and "--quit" in report and files() == before
    assert (velour.presets / "irs/unused.irs").exists()
    velour("up")
    speakers.expect(DRY - 6)
    assert velour.apps()["Game"]["excluded"]
    velour("device", "bind", "hall")
    assert "keeps its own" in velour("preset", "import", env={"HOME": str(home)})
    assert velour.status()["preset"] == "hall"

"""What belongs to a device stays with it: through presets, profiles and upgrades."""

import contextlib
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile

import software
from ctl.pulse import PulseAudio
from harness import play, wait_for
from harness.signals import RATE
from probe import WET, Probe, tone, volume_db
from user import MARKED, Velour

RELEASED = Path(__file__).with_name("released") / "510484e"
PLAIN = "".join(f"{key} = {value}\n" for key, value in MARKED.items())
LOUDNESS = "loudness.enabled = on\nloudness.reference = -5\n"
TURNED_DOWN = 10 ** (-20 / 60)


@pytest.fixture
def quiet(pipewire, velour, speakers):
    """The level of an app on speakers at -20 dB, through Velour with no loudness."""
    play(pipewire, tone())
    pipewire.set_volume("speakers", TURNED_DOWN)
    pipewire.write(velour.presets / "plain.ini", PLAIN)
    velour("up")
    return speakers.expect(WET + volume_db(TURNED_DOWN))


def lowered(probe, quiet):
    """Waits for loudness to lower the midrange, and returns the new level."""
    def settled():
        before, after = probe.listen(), probe.listen()
        return after.max() < quiet - 4 and np.ptp([before, after]) < 0.05 and [np.median(after)]

    return wait_for(settled, "the midrange to be lowered")[0]


def loudness_of(velour, device):
    return [velour("get", f"loudness.{key}", "--device", device)
            for key in ("enabled", "reference")]


@pytest.mark.parametrize("source", ["command", "older-state", "older-binding", "config"])
def test_only_its_own_switch_takes_loudness_off_a_device(pipewire, velour, speakers, quiet, source):
    if source == "command":
        velour("on", "loudness")
    else:
        velour("down")
        wait_for(lambda: not velour.service_pid(), "the service to leave")
        pipewire.write(velour.presets / "old.ini", PLAIN + LOUDNESS)
        velour.write_config(MARKED | {"loudness.enabled": int(source == "config")})
        velour.write_state(values={"loudness.enabled": 1} if source == "older-state" else {},
                           devices=[{"name": "speakers", "bound": "old"}]
                           if source == "older-binding" else [])
        velour("up")
    level = lowered(speakers, quiet)
    file = pipewire.write(pipewire.dir / "eq.txt", "Filter: ON PK Fc 30 Hz Gain -1 dB Q 9")
    with speakers.guard(level):
        for command in (["preset", "load", "plain"], ["eq", "import", file], ["eq", "clear"],
                        ["ir", "clear"], ["device", "bind", "plain"], ["device", "unbind"]):
            velour(*command)
            speakers.expect(level)
    velour("reset")
    assert velour("get", "loudness.enabled") == "on"
    velour("preset", "load", "plain")
    speakers.expect(level)
    velour("reset", "loudness.enabled")
    speakers.expect(level if source == "config" else quiet)
    velour("off", "loudness")
    speakers.expect(quiet)


def test_loudness_is_for_one_device_and_stays_out_of_new_presets(velour, speakers, phones, quiet):
    velour("on", "loudness")
    lowered(speakers, quiet)
    velour("preset", "save", "mine")
    assert "loudness" not in velour("preset", "show", "mine")
    assert loudness_of(velour, "phones") == ["off", "0"]
    assert "loudness.enabled" in velour("list") and velour.json("export")["loudness.enabled"] == 1


def test_a_preset_brings_its_loudness_and_keeps_it_when_saved(pipewire, velour, speakers, quiet):
    pipewire.write(velour.presets / "old.ini", PLAIN + LOUDNESS)
    velour("preset", "load", "old")
    level = lowered(speakers, quiet)
    velour("preset", "save", "copy")
    velour("off", "loudness")
    velour("preset", "save", "old")
    for command in ["preset", "load", "old"], ["device", "bind", "copy"]:
        velour("set", "loudness.enabled", "off", "loudness.reference", "0")
        speakers.expect(quiet)
        velour(*command)
        speakers.expect(level)


def test_an_edit_of_the_config_wins_over_a_devices_loudness(velour, speakers, quiet):
    velour.write_config(MARKED)
    velour.up()
    velour("off", "loudness")
    velour.write_config(MARKED | {"loudness.enabled": 1})
    velour("reload")
    lowered(speakers, quiet)


def test_released_loudness_stays_where_it_played_also_in_the_history(pipewire, velour, phones):
    shutil.copytree(RELEASED / "config", pipewire.config, dirs_exist_ok=True)
    shutil.copytree(RELEASED / "state", pipewire.state, dirs_exist_ok=True)
    for file in pipewire.state.rglob("*.json"):
        file.write_text(file.read_text().replace("@XDG_STATE_HOME@", str(pipewire.state)))
    on, off = ["on", "-10"], ["off", "0"]

    def both():
        return loudness_of(velour, "speakers"), loudness_of(velour, "phones")

    velour("up")
    assert both() == (on, off)
    velour("preset", "load", "Mes écouteurs")
    velour("device", "unbind", "phones")
    assert both() == (on, off)
    while "device bind" not in velour("undo"):
        assert both() == (on, off)
    assert both() == (on, on)
    velour("undo")
    assert both() == (off, off)


MUSIC = "bluez_output.AA_BB_CC_DD_EE_FF.a2dp-sink"
CALL = "bluez_output.AA_BB_CC_DD_EE_FF.headset-head-unit"
CARD = "alsa_output.usb-Maker_DAC-00."
PRESET_DB, CORRECTION_DB = -3, -6
OWN = WET + PRESET_DB + CORRECTION_DB


def save_settings(box, velour, device):
    """As the last release saved a preset and a correction."""
    box.write(velour.presets / "own.ini", PLAIN + f"eq.preamp = {PRESET_DB}\n")
    velour.write_state(values=MARKED, devices=[{"name": device, "bound": "own"}], corrections=[
        {"name": device, "eq_source": "cans.txt", "values": {"correction.preamp": CORRECTION_DB}}])


@contextlib.contextmanager
def profile(pipewire, velour, name, level):
    """The card's node in one profile, on which an app starts at this level and is never louder."""
    pipewire.add_sink(name, priority=2000)
    probe = Probe.on(pipewire, name)
    velour.await_status(device=name, flow="idle")
    with probe.guard(level):
        app = play(pipewire, tone())
        probe.expect(level)
    yield probe
    app.kill()
    pipewire.remove_sink(name)


@pytest.mark.parametrize("saved, other, level", [
    (MUSIC + ":headset-output", CALL, OWN),
    (CARD + "analog-stereo:analog-output-headphones", CARD + "pro-output-0", OWN),
    ("alsa_output.pci-0000_00_1f.3.analog-stereo:analog-output-speaker",
     "alsa_output.pci-0000_00_1f.3.hdmi-stereo", WET),
], ids=["call", "pro-audio", "hdmi"])
def test_another_profile_starts_with_the_settings_of_its_output(pipewire, velour, saved, other,
                                                                level):
    save_settings(pipewire, velour, saved)
    velour("up")
    with profile(pipewire, velour, other, level):
        row, = (row for row in velour.json("device", "list") if row["id"] == other)
        told = row["preset"], row["correction"], row["inherits_from"], velour.json("eq", "show")
        if level == OWN:
            assert told[:3] == ("own", "cans.txt", saved) and told[3]["preamp"] == CORRECTION_DB
            assert f"other profile, {saved}" in velour("device", "list")
        else:
            assert told[:3] == ("", "", "") and told[3]["preamp"] == 0


def test_a_profile_follows_the_other_until_it_is_changed_itself(pipewire, velour):
    save_settings(pipewire, velour, MUSIC)
    velour("up")
    with profile(pipewire, velour, MUSIC, OWN):
        velour("set", "correction.preamp", "1-")
    with profile(pipewire, velour, CALL, OWN - 1) as call:
        velour("set", "output.gain", "-2", "correction.left.gain", "-1",
               "correction.right.gain", "-1")
        call.expect(OWN - 4)
        assert "other profile" not in velour("device", "list")
        velour("eq", "clear")
        call.expect(WET + PRESET_DB - 2)
        velour("device", "unbind")
        call.expect(WET)
    velour("down")
    wait_for(lambda: not velour.service_pid(), "the service to leave")
    velour("up")
    with profile(pipewire, velour, MUSIC, OWN - 1):
        assert CALL not in velour("device", "list")
    with profile(pipewire, velour, CALL, WET) as call:
        assert "no equaliser" in velour("eq", "show")
        for _ in range(3):
            velour("undo")
        call.expect(OWN - 1)


@pytest.mark.skipif(not shutil.which("pulseaudio"), reason="needs PulseAudio")
def test_a_call_keeps_the_headsets_settings_on_pulseaudio():
    call = "bluez_sink.AA_BB_CC_DD_EE_FF.handsfree_head_unit"
    with contextlib.closing(PulseAudio(rewinds=False)) as pulse:
        pulse.start()
        velour = Velour(pulse)
        save_settings(pulse, velour, "bluez_sink.AA_BB_CC_DD_EE_FF.a2dp_sink:headset-output")
        pulse.add_sink(call)
        pulse.pactl("set-default-sink", call)
        probe = Probe(software.pulse_record(pulse, f"{call}.monitor"), call)
        velour("up")
        with probe.guard(OWN):
            pulse.play(tone())
            probe.expect(OWN)


MAKEUP_DB = 12


@pytest.fixture(params=["preset", "correction"])
def owner(request):
    return request.param


def save_quiet_response(box, velour, owner):
    """Saves a response and a gain that makes up for it. Returns the file, and the gain's key."""
    file = box.dir / "quiet.wav"
    soundfile.write(file, np.r_[10 ** (-MAKEUP_DB / 20), np.zeros(99)], RATE, "FLOAT")
    if owner == "preset":
        velour.write_state(values=MARKED | {"eq.preamp": MAKEUP_DB}, files={"ir": str(file)})
        return file, "eq.preamp"
    velour.write_state(values=MARKED, corrections=[{
        "name": "speakers", "values": {"correction.preamp": MAKEUP_DB},
        "files": {"correction.ir": str(file)}}])
    return file, "correction.preamp"


@pytest.mark.parametrize("loss", ["missing", "damaged"])
def test_the_makeup_goes_and_comes_with_its_responses_file(pipewire, velour, speakers, owner, loss):
    file, key = save_quiet_response(pipewire, velour, owner)
    whole = file.read_bytes()

    def lose():
        return file.unlink() if loss == "missing" else file.write_text("no audio")

    lose()
    velour("up")
    with speakers.guard(WET):
        play(pipewire, tone())
        speakers.expect(WET)
        velour("set", key, MAKEUP_DB - 2)
        speakers.expect(WET)
        assert file.name in velour.status()["problem"]
        file.write_bytes(whole)
        velour("set", key, MAKEUP_DB - 3)
        speakers.expect(WET - 3)
        lose()
        velour("set", key, MAKEUP_DB)
        speakers.expect(WET)


def test_with_no_convolver_the_makeup_is_not_played_but_stays_saved(pipewire, velour, speakers,
                                                                    owner):
    _, key = save_quiet_response(pipewire, velour, owner)
    velour("up", "--engine", "filter-chain")
    with speakers.guard(WET):
        play(pipewire, tone())
        speakers.expect(WET)
        velour("set", key, MAKEUP_DB - 1)
        velour("preset", "save", "kept")
        velour.kill(velour.service_pid())
        velour("preset", "load", "kept")
        speakers.expect(WET)
        velour("up", "--engine", "native")
        speakers.expect(WET - 1)
        velour("up", "--engine", "filter-chain")
        speakers.expect(WET)


@pytest.mark.skipif(not shutil.which("pulseaudio"), reason="needs PulseAudio")
def test_pulseaudio_plays_no_makeup_for_a_response(owner):
    with contextlib.closing(PulseAudio(rewinds=False)) as pulse:
        pulse.start()
        velour = Velour(pulse)
        save_quiet_response(pulse, velour, owner)
        probe = Probe(software.pulse_record(pulse, "speakers.monitor"), "speakers")
        velour("up")
        with probe.guard(WET):
            pulse.play(tone())
            probe.expect(WET)

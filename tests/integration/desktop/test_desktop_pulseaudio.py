"""The same promises on a real PulseAudio."""

import contextlib
import shutil
import signal
import subprocess

import pytest
import soundfile

import software
from ctl.driver import BUS
from ctl.pulse import PulseAudio
from harness import BUILD, PipeWire, wait_for
from probe import DRY, SILENT, WET, Probe, tone, volume_db
from terminal import terminal
from user import MARKED, Velour, press_mute, press_volume

pytestmark = pytest.mark.skipif(not shutil.which("pulseaudio"), reason="needs PulseAudio")
FIFTH = volume_db(0.2)


def probe_on(box, sink):
    return Probe(software.pulse_record(box, f"{sink}.monitor"), sink)


@pytest.fixture
def pulse():
    with contextlib.closing(PulseAudio(rewinds=False)) as box:
        box.start()
        yield box
        print(box.logs())


@pytest.fixture
def velour(pulse):
    return Velour(pulse)


@pytest.fixture
def speakers(pulse):
    """They play an app."""
    probe = probe_on(pulse, "speakers")
    pulse.play(tone())
    probe.expect(DRY)
    return probe


def test_a_new_headset_takes_over_before_during_and_after(pulse, velour, speakers):
    def plug_in(level):
        module = pulse.pactl("load-module", "module-null-sink", "sink_name=headset", "norewinds=1",
                             "format=float32le", "rate=48000",
                             "sink_properties=device.bus=bluetooth")
        probe_on(pulse, "headset").expect(level)
        speakers.expect(SILENT)
        pulse.pactl("unload-module", module)
        speakers.expect(level)

    plug_in(DRY)
    velour("up")
    speakers.expect(WET)
    plug_in(WET)
    velour("down")
    plug_in(DRY)


def test_the_device_list_waits_for_a_slow_server(pulse, velour):
    pulse.add_sink("phones")
    # A PipeWire that runs for video alone answers first, and has no devices.
    pulse.spawn("pipewire")
    wait_for((pulse.runtime / "pipewire-0").exists, "pipewire")
    pulse.daemon.send_signal(signal.SIGSTOP)
    pulse.spawn(BUILD / "ctl/velourd")
    wait_for(velour.service_pid, "the service")
    listing = pulse.spawn("busctl", "--user", "call", *BUS, "ListDevices")
    with contextlib.suppress(subprocess.TimeoutExpired):
        listing.wait(0.5)
    pulse.daemon.send_signal(signal.SIGCONT)
    assert listing.wait(20) == 0
    assert '"speakers"' in pulse.log(listing) and '"phones"' in pulse.log(listing)
    assert {row["id"] for row in velour.json("device", "list")} == {"speakers", "phones"}


def test_pulseaudio_is_preferred_to_an_unused_pipewire_with_devices():
    with contextlib.closing(PipeWire()) as box:
        box.start()
        box.spawn("pulseaudio", "-n", "--exit-idle-time=-1", "--use-pid-file=no", "--realtime=no",
                  "-L", "module-null-sink sink_name=real format=float32le rate=48000 norewinds=1",
                  "-L", "module-null-source source_name=mic", "-L", "module-native-protocol-unix")
        wait_for(lambda: box.run("pactl", "info", check=False).returncode == 0, "pulseaudio")
        box.run("pactl", "set-default-source", "mic")
        real = probe_on(box, "real")
        software.pulse_play(box, tone())
        real.expect(DRY)
        velour = Velour(box)
        with real.hand_over(DRY, WET):
            velour("up")
        velour.await_status(server="pulseaudio", flow="playing")


@pytest.mark.parametrize("how", ["dead", "stalled"])
def test_the_keys_and_down_work_without_the_service(pulse, velour, speakers, how):
    press_volume(pulse, "20%", "pactl")
    speakers.expect(DRY + FIFTH)
    with speakers.hand_over(DRY + FIFTH, WET + FIFTH):
        velour("up")
    velour.disable_service(how)
    higher = volume_db(0.25)
    with speakers.guard(WET + higher, WET + FIFTH):
        press_volume(pulse, "+5%", "pactl")
        speakers.expect(WET + higher)
    press_mute(pulse, True, "pactl")
    speakers.expect(SILENT)
    with speakers.guard(SILENT):
        velour("down")
    press_mute(pulse, False, "pactl")
    speakers.expect(DRY + higher)
    assert list(pulse.sinks()) == ["speakers"]


def test_a_correction_works_and_an_impulse_response_says_what_it_needs(pulse, velour, speakers):
    file = pulse.write("eq.txt", "Preamp: -2 dB\nFilter: ON PK Fc 1000 Hz Gain -4 dB Q 2")
    velour("up")
    velour("eq", "import", file)
    speakers.expect(WET - 6)
    velour("down")
    velour("up")
    speakers.expect(WET - 6)
    soundfile.write(pulse.dir / "room.wav", [0.5, 0.1], 48000)
    assert "PipeWire" in velour.error(3, "ir", "load", "room.wav")
    velour("on", "loudness")
    press_volume(pulse, "20%", "pactl")
    wait_for(lambda: abs(float(velour("get", "loudness.volume")) - FIFTH) < 0.1, "the volume")


def test_the_compressor_and_the_leveller_are_heard(velour, speakers):
    velour("up")
    velour("set", "compress.enabled", "on", "compress.ratio", "1", "compress.makeup", "-6")
    speakers.expect(WET - 6)
    velour("off", "compress")
    velour("set", "level.enabled", "on", "level.target", "-8", "level.boost", "3")
    speakers.expect(WET + 3)


def test_the_room_rests_during_a_call(pulse, velour, speakers):
    def await_room():
        wait_for(lambda: abs(speakers.listen() - WET).max() > 1, "the room")

    velour.write_state(values=MARKED | {"room.enabled": 1, "room.mix": 100})
    velour("up")
    await_room()
    call = software.pulse_play(pulse, tone(3000), "--property=media.role=phone", name="call")
    speakers.expect(WET, hz=3000)
    speakers.expect(WET)
    call.kill()
    await_room()


def test_compare_turns_the_louder_sound_down(velour, speakers):
    velour("up")
    speakers.expect(WET)
    with terminal(velour, "compare") as screen:
        screen.press(" ", until="B: the plain sound, turned down by 10.0 dB")
        speakers.expect(WET)
        screen.quit()

"""The same verbs on a real PulseAudio."""

import shutil

import pytest

from driver import DRY, FIFTH, MARK, SIX, WET, Ctl, await_level, await_recovery, in_time, tone
from harness import wait_for
from harness.signals import peak_db, tone_db, tones
from pulse import SURROUND, Monitor, PulseAudio

pytestmark = pytest.mark.skipif(not shutil.which("pulseaudio"), reason="needs PulseAudio")


@pytest.fixture
def pulse(request):
    """Only sinks that rewind reset the plugin, but they take 2 s to start."""
    box = PulseAudio(rewinds=getattr(request, "param", False))
    try:
        box.start()
        yield box
    finally:
        print(box.logs(), Ctl(box).log())
        box.close()


@pytest.fixture
def velour(pulse):
    ctl = Ctl(pulse)
    ctl("up")
    ctl("set", *MARK)
    return ctl


@pytest.mark.parametrize("pulse", [True], indirect=True, ids=["rewinding"])
def test_the_everyday_verbs_are_heard(pulse):
    ctl, monitor = Ctl(pulse), Monitor(pulse)
    pulse.play(tone(hz=30))
    await_level(monitor, DRY, 30)
    ctl("up")
    ctl("up")
    ctl("set", *MARK, "chorus.rate", "0.15")
    await_level(monitor, WET, 30)
    ctl.await_status(server="pulseaudio", flow="playing", device="speakers", rate=48000)
    ctl("doctor")
    ctl("toggle")
    await_level(monitor, DRY, 30)
    ctl("toggle")

    pulse.write(ctl.presets / "deep.ini", "input.gain = -10\nbass.gain = 20\nsuppress.enabled = 0\n"
                "action.enabled = on\naction.step = 25\naction.fade = 30\nchorus.rate = 0.15\n")
    ctl("preset", "load", "deep")
    await_level(monitor, WET, 30)
    ctl("action")
    ctl("action")
    await_level(monitor, WET + 9.5, 30, within=1.5)  # one would give 5 dB at most

    ctl("down")
    ctl("down")
    assert list(pulse.sinks()) == ["speakers"]
    await_level(monitor, DRY, 30)
    ctl("up")
    await_level(monitor, WET, 30)
    assert "--engine native" in ctl.error(3, "meter")


def test_volume_acts_once_and_nothing_is_louder_or_unmuted(pulse, velour):
    velour("off")
    pulse.pactl("set-sink-volume", "@DEFAULT_SINK@", "20%")
    monitor = Monitor(pulse)
    pulse.play(tone())
    await_level(monitor, DRY + FIFTH)
    for verb in ("down", "up"):
        velour(verb)
        await_level(monitor, DRY + FIFTH)
    assert peak_db(monitor.audio()) < DRY + FIFTH + 0.5
    pulse.pactl("set-sink-volume", "@DEFAULT_SINK@", "+6dB")
    await_level(monitor, DRY + FIFTH + 6)

    pulse.pactl("set-sink-mute", "@DEFAULT_SINK@", "1")
    wait_for(lambda: not monitor.take(0.1).any(), "silence")
    start = len(monitor.audio())
    for verb in ("down", "up", "down"):
        velour(verb)
        monitor.take(0.1)
    assert not monitor.audio()[start:].any()
    pulse.pactl("set-sink-mute", "@DEFAULT_SINK@", "0")
    velour("up")
    monitor.take(0.1)
    await_level(monitor, DRY + FIFTH + 6)


def test_effects_follow_picks_and_hot_plugs(pulse, velour):
    pulse.add_sink("phones")
    pulse.pactl("set-sink-volume", "phones", "20%")
    speakers, phones = Monitor(pulse), Monitor(pulse, "phones")
    pulse.play(tone())
    pulse.pactl("set-default-sink", "phones")
    await_level(phones, WET + FIFTH)
    assert peak_db(phones.audio()) < DRY + FIFTH + 0.5
    pulse.remove_sink("phones")
    await_recovery(speakers, WET)
    pulse.add_sink("phones")
    velour.await_status(device="phones", flow="playing")
    velour("down")
    assert pulse.pactl("get-default-sink") == "phones"


def test_a_pick_never_plays_an_app_beside_its_own_effects(pulse, velour):
    pulse.add_sink("phones")
    monitors = {name: Monitor(pulse, name) for name in ("phones", "speakers")}
    pulse.play(tone())
    for name in list(monitors) * 15:
        pulse.pactl("set-default-sink", name)
        wait_for(lambda: pulse.pactl("get-default-sink") not in monitors, "Velour to follow")
        await_level(monitors[name], WET)
    assert max(peak_db(monitor.audio()) for monitor in monitors.values()) < DRY + 0.5


def test_six_tones_stay_on_their_channels(pulse, velour):
    pulse.add_sink("cinema", SURROUND)
    monitor = Monitor(pulse, "cinema")
    pulse.play(tones(SIX, 20, DRY))
    pulse.pactl("set-default-sink", "cinema")
    for channel, hz in enumerate(SIX):
        await_level(monitor, WET, hz, channel)
    audio = monitor.take(0.5)
    assert all(tone_db(audio, hz, channel) < -70
               for channel in range(6) for hz in SIX if hz != SIX[channel])


def test_sound_and_settings_survive_the_service_and_the_server(pulse, velour):
    monitor = Monitor(pulse)
    pulse.play(tone())
    velour.kill(velour.service_pid())
    await_level(monitor, WET)
    velour("set", "input.gain", "5-")
    await_level(monitor, WET - 5)

    pulse.stop_server()
    pulse.start_server()
    with in_time():
        velour.await_status(flow="idle")
    pulse.play(tone())
    await_level(Monitor(pulse), WET - 5)


def test_pulseaudio_is_chosen_over_a_pipewire_with_no_devices(pulse):
    pulse.spawn("pipewire")
    wait_for((pulse.runtime / "pipewire-0").exists, "pipewire")
    ctl = Ctl(pulse)
    ctl("up")
    assert ctl.status()["server"] == "pulseaudio"

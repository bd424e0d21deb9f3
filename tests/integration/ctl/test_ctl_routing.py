"""The rules of docs/routing.md, by what reaches each device."""

import functools
import signal

import numpy as np
import pytest

from driver import DRY, FIFTH, MARK, SIX, WET, await_level, await_recovery, tone
from harness import Recorder, play, play_and_record, pw_link, wait_for
from harness.signals import noise, peak_db, tone_db, tones, trim


def press_volume_key(pipewire, *args):
    pipewire.run("wpctl", args[0], "@DEFAULT_AUDIO_SINK@", *args[1:])


def pick(pipewire, name):
    pipewire.pick_sink(name)
    wait_for(lambda: pipewire.default_sink() == name, f"{name} to be the default")


def test_output_goes_to_the_users_device_and_follows_their_picks(pipewire, each_ctl):
    pipewire.add_sink("phones")
    pick(pipewire, "phones")
    speakers, phones = Recorder(pipewire), Recorder(pipewire, "phones")
    play(pipewire, tone())
    each_ctl.up()
    each_ctl("set", *MARK)
    await_level(phones, WET)
    for pid in each_ctl.filter_pids():
        each_ctl.kill(pid)
    each_ctl("up")
    await_level(phones, WET)
    assert not speakers.audio().any()

    for name, recorder in [("speakers", speakers), ("phones", phones)] * 2:
        pipewire.pick_sink(name)
        await_level(recorder, WET)
        each_ctl.await_status(device=name, flow="playing")
    each_ctl("down")
    assert pipewire.default_sink() == pipewire.default_sink(configured=True) == "phones"


def test_picks_keep_the_effects_when_pipewire_announces_none(pipewire, each_ctl):
    pipewire.add_sink("phones")
    speakers, phones = Recorder(pipewire), Recorder(pipewire, "phones")
    pipewire.stop_metadata_events()
    play(pipewire, tone())
    each_ctl.up()
    each_ctl("set", *MARK)
    for name, recorder in [("phones", phones), ("speakers", speakers)] * 3:
        pipewire.pick_sink(name)
        await_level(recorder, WET)
    each_ctl("down")
    assert pipewire.default_sink(configured=True) == "speakers"


def test_commands_follow_a_new_default_device_that_is_not_announced(pipewire, velour):
    pipewire.stop_metadata_events()
    pipewire.add_sink("dac", priority=2000)
    velour.await_status(device="dac")


def test_a_better_device_takes_over_if_the_user_has_picked_none(pipewire, velour):
    play(pipewire, tone())
    pipewire.add_sink("dac", priority=2000)
    await_level(Recorder(pipewire, "dac"), WET)


def test_an_unplugged_device_is_replaced_and_taken_back(pipewire, velour):
    pipewire.add_sink("phones")
    pipewire.pick_sink("phones")
    speakers = Recorder(pipewire)
    play(pipewire, tone())
    await_level(Recorder(pipewire, "phones"), WET)
    pipewire.run("pw-cli", "destroy", pipewire.node("phones")["id"])
    await_recovery(speakers, WET)
    pipewire.add_sink("phones")
    await_level(Recorder(pipewire, "phones"), WET)


def upheavals(pipewire, ctl):
    """Everything that might change the level behind the user's back."""
    def plug_and_unplug():
        pipewire.add_sink("hdmi")
        pipewire.remove_sink("hdmi")

    yield lambda: ctl.kill(ctl.filter_pid())
    yield lambda: ctl.kill(ctl.service_pid())
    yield lambda: (ctl.kill(ctl.service_pid()), ctl.kill(ctl.filter_pid()))
    yield plug_and_unplug
    yield lambda: ctl("reload")
    yield lambda: ctl("down")


def test_nothing_makes_the_sound_louder(pipewire, each_ctl):
    each_ctl.up()
    each_ctl("off")
    recorder = Recorder(pipewire)
    play(pipewire, tone())
    await_level(recorder, DRY)
    press_volume_key(pipewire, "set-volume", 0.2)
    await_level(recorder, DRY + FIFTH)
    start = len(recorder.audio())

    for upheaval in upheavals(pipewire, each_ctl):
        upheaval()
        await_level(recorder, DRY + FIFTH)
        each_ctl("up")
        await_level(recorder, DRY + FIFTH)
    assert peak_db(recorder.audio()[start:]) < DRY + FIFTH + 0.5
    each_ctl("down")
    assert pipewire.volume("speakers") == 0.2


def test_a_volume_from_an_earlier_run_is_not_brought_back(pipewire, velour):
    velour.kill(velour.service_pid())
    velour.kill(velour.filter_pid())
    recorder = Recorder(pipewire)
    pipewire.set_volume("speakers", 0.2)
    play(pipewire, tone())
    velour("up")
    await_level(recorder, WET + FIFTH)
    assert peak_db(recorder.audio()) < DRY + FIFTH + 0.5


def test_nothing_unmutes(pipewire, each_ctl):
    recorder = Recorder(pipewire)
    each_ctl.up()
    press_volume_key(pipewire, "set-mute", 1)
    wait_for(lambda: pipewire.muted("speakers"), "the device to be muted")
    play(pipewire, tone())
    for upheaval in upheavals(pipewire, each_ctl):
        upheaval()
        each_ctl("up")
        each_ctl.await_status(flow="playing")
        assert pipewire.muted(pipewire.default_sink())
    assert not recorder.audio().any()
    each_ctl("off")
    press_volume_key(pipewire, "set-mute", 0)
    await_level(recorder, DRY)


def test_each_device_keeps_its_own_volume(pipewire, velour):
    pipewire.add_sink("phones")
    phones = Recorder(pipewire, "phones")
    pipewire.set_volume("phones", 0.2)
    play(pipewire, tone())
    for _ in range(2):
        pipewire.pick_sink("phones")
        await_level(phones, WET + FIFTH)
        pipewire.pick_sink("speakers")
        velour.await_status(device="speakers")
    # On WirePlumber 0.4, a pick plays the app directly for a moment, over Velour's last 2 ms.
    assert np.percentile(np.abs(phones.audio()), 99) < 10 ** ((DRY + FIFTH + 0.5) / 20)
    assert peak_db(phones.audio()) < DRY + FIFTH + 3
    assert pipewire.volume("speakers") == 1


def test_six_tones_stay_on_their_channels(pipewire, velour):
    config = velour.write_config().read_text()
    pipewire.add_sink("cinema", "5.1")
    recorder = Recorder(pipewire, "cinema")
    play(pipewire, tones(SIX, 20, DRY))
    pipewire.pick_sink("cinema")
    for channel, hz in enumerate(SIX):
        await_level(recorder, WET, hz, channel)
    audio = recorder.take(0.5)
    assert all(tone_db(audio, hz, channel) < -70
               for channel in range(6) for hz in SIX if hz != SIX[channel])
    assert velour.config.read_text() == config


def test_an_app_that_gets_linked_twice_is_heard_once(pipewire, ctl):
    ctl("up")
    ctl("set", *MARK)
    recorder = Recorder(pipewire)
    play(pipewire, tone())
    await_level(recorder, WET)
    pw_link(pipewire, "app:output_FL", "speakers:playback_FL")
    await_recovery(recorder, WET)
    assert ("app", "speakers") not in pipewire.graph().links()


@pytest.mark.bits
def test_the_other_channels_have_the_same_delay(pipewire, each_ctl):
    pipewire.add_sink("cinema", "5.1", priority=2000)
    each_ctl.up()
    each_ctl("set", *MARK)
    assert each_ctl.status()["latency"] > 0
    played = noise(1, channels=1).repeat(6, axis=1)
    heard = trim(play_and_record(pipewire, played, "cinema"))[-9000:-1000]
    assert peak_db(heard[:, 5]) > WET
    for channel in range(5):
        assert peak_db(heard[:, channel] - heard[:, 5]) < -80


def test_a_headset_swaps_between_music_and_speech(pipewire, velour):
    app = play(pipewire, tone())

    def is_heard(recorder):
        nonlocal app
        # With or without Velour, 0.3.65 crashes an app in about one such swap of a hundred.
        if app.poll() == -signal.SIGSEGV and pipewire.version < (1,):
            app = play(pipewire, tone(), rate=48000)
        # PipeWire's own mix of stereo to mono may add 3 dB.
        return -0.3 < tone_db(recorder.take(0.1), 1000, 0, recorder.rate) - WET < 3.3

    for layout, rate in [("stereo", 48000), ("mono", 16000)] * 3:
        pipewire.add_sink("headset", layout, rate, priority=2000)
        pipewire.set_clock(rate, 1024 if rate == 48000 else 512)
        wait_for(functools.partial(is_heard, Recorder(pipewire, "headset")), "the tone", timeout=10)
        velour.await_status(device="headset", rate=rate, flow="playing")
        pipewire.remove_sink("headset")

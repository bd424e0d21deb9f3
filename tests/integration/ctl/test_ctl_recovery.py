"""Whatever dies or breaks, the desktop keeps its sound and the user their settings."""

import os
import signal

from driver import DRY, MARK, WET, Ctl, await_level, await_recovery, in_time, tone
from harness import Recorder, play, wait_for
from harness.signals import peak_db


def test_sound_goes_on_when_the_service_is_killed(pipewire, velour):
    recorder = Recorder(pipewire)
    play(pipewire, tone())
    await_level(recorder, WET)
    filter_pid, start = velour.filter_pid(), len(recorder.audio())
    velour("set", "room.size", "77")
    velour.kill(velour.service_pid())
    await_level(recorder, WET)
    assert "velourd has stopped" in velour("doctor", code=3)

    pipewire.set_controls({"room.mix": 66})
    velour("on")
    assert (velour("get", "room.size"), velour("get", "room.mix")) == ("77", "66")
    await_level(recorder, WET)
    assert velour.filter_pid() == filter_pid
    assert peak_db(recorder.audio()[start:]) < WET + 0.1

    velour.kill(velour.service_pid())
    velour("down")
    assert pipewire.default_sink() == "speakers" and filter_pid not in pipewire.pids()


def test_sound_and_settings_are_back_after_the_filter_is_killed(pipewire, velour):
    recorder = Recorder(pipewire)
    play(pipewire, tone())
    pipewire.set_controls({"input.gain": -15})
    await_level(recorder, DRY - 15)
    for _ in range(3):
        velour.kill(velour.filter_pid())
        await_recovery(recorder, DRY - 15)


def test_sound_and_settings_are_back_after_pipewire_restarts(pipewire, velour):
    for _ in range(2):
        pipewire.stop_server()
        velour.await_status(server="", flow="stopped")
        assert "no sound server" in velour.error(2, "toggle")
        pipewire.start_server()
        with in_time():
            velour.await_status(flow="idle")
        assert pipewire.control("input.gain") == -10
        app = play(pipewire, tone())
        await_level(Recorder(pipewire), WET)
        app.kill()
        assert len(pipewire.pids("velour/device-")) == 1


def test_routing_is_back_after_wireplumber_restarts(pipewire, velour):
    velour.kill(pipewire.daemons[1].pid)
    pipewire.remove_sink("speakers")  # a real card's nodes go with WirePlumber
    velour.await_status(flow="no-device")
    assert "WirePlumber" in velour("doctor", code=3)
    pipewire.spawn("wireplumber")
    pipewire.add_sink("speakers")
    play(pipewire, tone())
    await_level(Recorder(pipewire), WET)


def test_a_filter_that_hangs_can_be_taken_down(pipewire, velour):
    filter_pid = velour.filter_pid()
    os.kill(filter_pid, signal.SIGSTOP)
    stuck = velour.spawn("set", "bass.gain", "1")
    velour.await_saved('"bass.gain": 1')
    velour("down")
    stuck.wait(20)
    assert filter_pid not in pipewire.pids()
    recorder = Recorder(pipewire)
    play(pipewire, tone())
    await_level(recorder, DRY)


def test_a_truncated_config_never_runs_and_doctor_says_why(pipewire, velour):
    recorder = Recorder(pipewire)
    play(pipewire, tone())
    text = velour.write_config().read_text()
    velour.config.write_text(text[:text.index("capture.props")])
    filter_pid = velour.filter_pid()
    assert f"{velour.config}:" in velour.error(3, "reload")
    assert velour.filter_pid() == filter_pid

    velour.kill(filter_pid)
    recorder.take(0.1)
    await_level(recorder, WET)  # from the last good config
    assert str(velour.config) in velour.status()["problem"]

    velour("down")
    assert f"{velour.config}:" in velour.error(3, "up")
    await_level(recorder, DRY)
    assert f"broken config: {velour.config}:" in velour("doctor", code=3)


def test_without_the_plugin_there_is_still_sound_and_doctor_says_why(pipewire, installed):
    recorder = Recorder(pipewire)
    play(pipewire, tone())
    installed.up()
    installed("set", *MARK)
    await_level(recorder, WET)
    plugin, = installed.program.parents[1].rglob("ladspa/velour.so")
    plugin.rename(plugin.with_suffix(".gone"))
    installed.kill(installed.filter_pid())
    await_level(recorder, DRY)
    assert f"plugin not found: {plugin}" in installed("doctor", code=3)
    assert "plugin not found" in installed.error(3, "up")
    assert pipewire.default_sink() == "speakers"

    plugin.with_suffix(".gone").rename(plugin)
    installed("up")
    await_level(recorder, WET)
    installed("doctor")


def test_doctor_names_a_missing_server_and_bus(sandbox):
    ctl = Ctl(sandbox)
    faults = [check for check in ctl.json("doctor", code=2) if not check["ok"]]
    assert [(fault["finding"], "pipewire" in fault["cure"]) for fault in faults] == [
        ("no sound server", True)]
    assert "no sound server" in ctl.error(2, "up")

    no_bus = {"DBUS_SESSION_BUS_ADDRESS": f"unix:path={sandbox.dir}/absent"}
    assert "no session bus" in ctl("doctor", code=2, env=no_bus)
    assert "no session bus" in ctl.error(2, "up", env=no_bus)


def test_up_can_wait_for_a_server(pipewire, ctl):
    pipewire.stop_server()
    up = ctl.spawn("up", "--wait")
    wait_for(ctl.service_pid, "the service")
    pipewire.start_server()
    assert up.wait(20) == 0
    assert ctl.sinks()


def test_nothing_of_ours_outlives_the_session(pipewire, ctl):
    ctl("up")
    ours = {ctl.service_pid(), ctl.filter_pid(), *ctl.router_pids()}
    ctl.kill(*pipewire.pids("dbus-daemon"))
    wait_for(lambda: not ours & set(pipewire.pids()), "all to end")


def test_a_damaged_state_file_is_set_aside(pipewire, ctl):
    pipewire.write(ctl.state_file, '{"version": 1, "values": {"bass.g')
    ctl("up")
    ctl("set", "bass.gain", "3")
    ctl("down")
    files = ctl.state_file.parent.glob("state.json*")
    assert sorted("bass.gain" in file.read_text() for file in files) == [False, True]


def test_a_save_that_fails_is_reported(pipewire, ctl):
    pipewire.write(ctl.state_file.parent, "a file where the folder should be")
    ctl("up")
    ctl("set", "bass.gain", "3")
    wait_for(lambda: "not being saved" in ctl.status()["problem"], "the problem")
    assert pipewire.control("bass.gain") == 3


def test_nothing_wakes_while_nothing_plays(pipewire, velour):
    play(pipewire, tone()[:4800]).wait(20)
    follower = velour.spawn("status", "--follow")
    pids = [velour.service_pid(), velour.filter_pid(), *velour.router_pids(), follower.pid]
    seen = []

    def quiet_for_a_second():
        seen.append([pipewire.wakeups(pid) for pid in pids])
        return len(seen) > 60 and seen[-60] == seen[-1]

    wait_for(quiet_for_a_second, "the processes to sleep")

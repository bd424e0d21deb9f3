"""What a user does: runs velourctl, picks devices and presses volume keys."""

import contextlib
import json
import os
import signal

from ctl.driver import Ctl, has_ended
from harness import wait_for
from probe import DRY, MARK_DB, WET

MARKED = {"bass.enabled": 0, "suppress.enabled": 0, "input.gain": MARK_DB}
# If an instance dies before the router has noticed a stopped app, the server waits for that app.
NOTICE_SECONDS = 1


def send(pids, number):
    """Sends a signal to those of the processes that are still there."""
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)


class Velour(Ctl):
    """Its saved settings are MARKED, so that they apply from its first sample on."""

    def __init__(self, box):
        super().__init__(box)
        self.has_run = False
        self.user_config = box.config / "velour/filter-chain.conf"
        self.write_state(values=MARKED)

    def __call__(self, *args, **options):
        self.has_run = True
        return super().__call__(*args, **options)

    def attempt(self, *args):
        """Runs a command that may fail."""
        self.has_run = True
        return self.box.run(self.program, *args, check=False)

    def write_state(self, **fields):
        self.box.write(self.state_file, json.dumps({"version": 1} | fields))

    def switch_engine(self):
        other = "filter-chain" if self.status()["engine"] == "native" else "native"
        self("up", "--engine", other)
        self.await_status(engine=other)

    def step(self, name):
        """A command with no arguments, or "switch" for the other engine."""
        return self.switch_engine() if name == "switch" else self(name)

    def apps(self):
        return {row["name"]: row for row in self.json("app", "list")}

    def kill_filters(self):
        pids = self.filter_pids()
        send(pids, signal.SIGKILL)
        wait_for(lambda: all(map(has_ended, pids)), "the filters to end")

    def disable_service(self, how):
        """Leaves velourd "dead" or "stalled", and returns what brings it back.

        With "router-" or "both-" before the word, it is the router instead, or both.
        """
        which, _, state = how.rpartition("-")
        pids = [] if which == "router" else [self.service_pid()]
        if which:
            pids += wait_for(self.router_pids, "the router", timeout=2)
        send(pids, signal.SIGSTOP)
        if state == "stalled":
            return lambda: send(pids, signal.SIGCONT)
        send(pids, signal.SIGKILL)
        wait_for(lambda: all(map(has_ended, pids)), "the processes to end")
        return lambda: self("up")

    def expect_effects_or_reason(self, probe):
        """Velour either works or has stepped aside, and its status says which."""
        def agree():
            status = self.status()
            if probe.expect(WET, DRY) == WET:
                return status["flow"] == "playing"
            return status["flow"] == "aside" and status["problem"]

        wait_for(agree, "the status to agree with the sound", timeout=8)


def choose(server, name):
    """Picks an output while no Velour runs, and waits for that to take effect."""
    server.pick_sink(name)
    wait_for(lambda: server.default_sink() == name, f"{name} to be the default")


def press_volume(server, volume, tool="wpctl"):
    """`volume` is a level such as "20%", or a step such as "+5%"."""
    if tool == "pactl":
        server.run("pactl", "--", "set-sink-volume", "@DEFAULT_SINK@", volume)
    else:
        step = volume[1:] + volume[0] if volume[0] in "+-" else volume
        server.run("wpctl", "set-volume", "@DEFAULT_AUDIO_SINK@", step)


def press_mute(server, mute, tool="wpctl"):
    if tool == "pactl":
        server.run("pactl", "set-sink-mute", "@DEFAULT_SINK@", int(mute))
    else:
        server.run("wpctl", "set-mute", "@DEFAULT_AUDIO_SINK@", int(mute))


def move(server, stream, sink):
    """Moves a stream as a mixer does."""
    serial = server.node(sink)["info"]["props"]["object.serial"]
    server.run("pw-metadata", server.node(stream)["id"], "target.object", serial, "Spa:Id")

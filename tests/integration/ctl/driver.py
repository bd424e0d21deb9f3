"""Drives velourctl in a sandbox, and listens to what comes out."""

import contextlib
import json
import os
import signal
import time
from pathlib import Path

import pytest

from harness import BUILD, wait_for
from harness.engines import shipped
from harness.signals import sine, tone_db

HAS_NATIVE = (BUILD / "spa-plugin/module").exists()
BUS = ("org.velour.Velour1", "/org/velour/Velour1", "org.velour.Velour1")

HZ = 1000
DRY = -30  # the level of tone()
# With MARK set, a tone that has passed through Velour is told by its level.
MARK = ("bass.enabled", "off", "suppress.enabled", "off", "input.gain", "-10")
WET = DRY - 10
FIFTH = -41.94  # dB at a volume of 20 %, whose gain is its cube
RECOVERY_SECONDS = 2
SIX = [300, 500, 700, 90, 1100, 1300]  # a tone for each channel of 5.1


def tone(hz=HZ, dbfs=DRY):
    """Long enough for any test."""
    return sine(hz, 25, dbfs)


def await_level(recorder, dbfs, hz=HZ, channel=0, within=0.3):
    """Waits until a tone comes out at this level."""
    heard = []

    def arrived():
        heard.append(round(tone_db(recorder.take(0.1), hz, channel, recorder.rate), 1))
        return abs(heard[-1] - dbfs) < within

    try:
        wait_for(arrived, "a level", timeout=10)
    except TimeoutError:
        pytest.fail(f"expected {dbfs} dBFS at {hz} Hz, heard {heard[:3]} ... {heard[-3:]}")


def has_ended(pid):
    """Whether all its threads are gone, and with them its sockets and locks."""
    try:
        status = Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return True
    return "State:\tZ" in status and "Threads:\t1\n" in status


@contextlib.contextmanager
def in_time():
    """Fails if its block takes longer than recovery may."""
    start = time.monotonic()
    yield
    assert time.monotonic() - start < RECOVERY_SECONDS


def await_recovery(recorder, dbfs):
    """To be called just after a mishap. It goes by the recording's time, as the test may lag."""
    start, step = len(recorder.audio()), recorder.rate // 10
    recorder.take(0.2)
    await_level(recorder, dbfs)
    recorder.take(0.2)
    audio = recorder.audio()[start:start + RECOVERY_SECONDS * recorder.rate]
    levels = [tone_db(audio[at:at + step], HZ) for at in range(step, len(audio) - step + 1, step)]
    assert any(abs(level - dbfs) < 0.3 for level in levels), levels


class Ctl:
    def __init__(self, box, program=BUILD / "ctl/velourctl", engine="filter-chain"):
        self.box, self.program, self.engine = box, program, engine
        box.env["VELOUR_DEBUG"] = "1"
        self.config = box.config / "velour" / f"{engine}.conf"
        self.presets = box.config / "velour/presets"
        self.state_file = box.state / "velour/state.json"

    def __call__(self, *args, code=0, env=None):
        """The output of a command, which must exit with `code`."""
        result = self.box.run(self.program, *args, check=False, env=env)
        assert result.returncode == code, result
        return result.stdout.strip()

    def json(self, *args, code=0):
        return json.loads(self(*args, "--json", code=code))

    def error(self, code, *args, env=None):
        """The one line that a command puts on standard error."""
        result = self.box.run(self.program, *args, check=False, env=env)
        assert result.returncode == code, result
        assert result.stderr.startswith("velourctl: ") and result.stderr.count("\n") == 1, result
        return result.stderr

    def spawn(self, *args):
        return self.box.spawn(self.program, *args)

    def up(self):
        self("up", "--engine", self.engine)

    def status(self):
        return json.loads(self.box.run(self.program, "status", "--json", check=False).stdout)

    def await_status(self, **expected):
        try:
            wait_for(lambda: expected.items() <= self.status().items(), "the status")
        except TimeoutError:
            pytest.fail(f"expected the status {expected}, got {self.status()}")

    def await_saved(self, text):
        wait_for(lambda: self.state_file.exists() and text in self.state_file.read_text(), "a save")

    def write_config(self, values=None):
        """Gives the user a copy of the shipped config, with these values in it."""
        return self.box.write(self.config, shipped(self.engine, values))

    def busctl(self, *args, check=True):
        return self.box.run("busctl", "--user", "--json=short", "--", "call", *BUS, *args,
                            check=check)

    def service_pid(self):
        reply = self.box.run("busctl", "--user", "call", "org.freedesktop.DBus", "/",
                             "org.freedesktop.DBus", "GetConnectionUnixProcessID", "s", BUS[0],
                             check=False)
        return int(reply.stdout.split()[1]) if reply.returncode == 0 else None

    def router_pids(self):
        return self.box.pids("velour-router")

    def sinks(self):
        return self.box.graph().velour_sinks()

    def filter_pids(self):
        graph = self.box.graph()
        clients = {client["id"]: client["info"]["props"] for client in graph.all("Client")}
        return {int(clients[sink["client.id"]]["pipewire.sec.pid"])
                for sink in graph.velour_sinks()}

    def filter_pid(self):
        """That of the only filter, once any that it replaced has gone."""
        pid, = wait_for(lambda: len(pids := self.filter_pids()) == 1 and pids, "one filter")
        return pid

    def kill(self, pid):
        os.kill(pid, signal.SIGKILL)
        wait_for(lambda: has_ended(pid), "the process to end")

    def log(self):
        file = self.box.runtime / "velour/log"
        return file.read_text(errors="replace") if file.exists() else ""

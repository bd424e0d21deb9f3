"""A scratch home folder with its own session bus, and the processes that run in it."""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

from .scheduling import APP, APPS, make_real_time

TOP = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ.get("VELOUR_BUILD", TOP / "build")).resolve()

TIMEOUT_SECONDS = 20.0
POLL_SECONDS = 0.02
# Anything else in the caller's environment might lead to the real desktop.
INHERITED = ("PATH", "ASAN_OPTIONS", "UBSAN_OPTIONS", "VELOUR_BUILD")

BUS_CONFIG = """<busconfig>
  <type>session</type><listen>{address}</listen><auth>EXTERNAL</auth>
  <servicedir>{data}/dbus-1/services</servicedir>
  <policy context="default">
    <allow send_destination="*" eavesdrop="true"/><allow eavesdrop="true"/><allow own="*"/>
  </policy>
</busconfig>
"""

T = TypeVar("T")
Arg = str | float | Path
Process = subprocess.Popen[bytes]


def wait_for(condition: Callable[[], T | None], what: str, timeout: float = TIMEOUT_SECONDS) -> T:
    """The first true value that `condition` returns."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout:g} s for {what}")
        time.sleep(POLL_SECONDS)
    return value


def _is_listening(path: Path) -> bool:
    """A socket's file is there before it takes connections."""
    with socket.socket(socket.AF_UNIX) as client:
        return client.connect_ex(str(path)) == 0


class Sandbox:
    """Call start() before use, and close() afterwards whether or not that worked."""

    def __init__(self) -> None:
        self.dir = Path(tempfile.mkdtemp(prefix="velour-"))
        # For recordings and, as on a desktop, run files: a wait for the disk would be heard.
        self.memory = Path(tempfile.mkdtemp(prefix="velour-", dir="/dev/shm"))
        self.home = self.dir / "home"
        self.runtime = self.memory / "run"
        self.config = self.home / ".config"
        self.state = self.home / ".local/state"
        self.data = self.home / ".local/share"
        for folder in (self.runtime, self.config, self.state, self.data / "dbus-1/services"):
            folder.mkdir(mode=0o700, parents=True)
        bus = f"unix:path={self.runtime}/bus"
        self.env = {name: os.environ[name] for name in INHERITED if name in os.environ} | {
            "LC_ALL": "C.UTF-8",
            "HOME": str(self.home),
            "XDG_RUNTIME_DIR": str(self.runtime),
            "XDG_CONFIG_HOME": str(self.config),
            "XDG_STATE_HOME": str(self.state),
            "XDG_DATA_HOME": str(self.data),
            "DBUS_SESSION_BUS_ADDRESS": bus,
            # Keeps look-ups of RTKit and BlueZ off the real system bus.
            "DBUS_SYSTEM_BUS_ADDRESS": bus,
            "PULSE_SERVER": f"unix:{self.runtime}/pulse/native",
        }
        self._children: list[Process] = []

    def start(self) -> None:
        config = self.write("bus.conf", BUS_CONFIG.format(
            address=self.env["DBUS_SESSION_BUS_ADDRESS"], data=self.data))
        self.spawn("dbus-daemon", "--nofork", f"--config-file={config}")
        wait_for(lambda: _is_listening(self.runtime / "bus"), "dbus-daemon")

    def close(self) -> None:
        while pids := self.pids():
            for pid in pids:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
        for child in self._children:
            child.kill()
            child.wait()
        shutil.rmtree(self.dir)
        shutil.rmtree(self.memory)

    def write(self, path: str | Path, text: str) -> Path:
        """Writes a file, by default under the sandbox's folder."""
        file = self.dir / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        return file

    def run(self, *args: Arg, check: bool = True, env: Mapping[str, str] | None = None,
            timeout: float = TIMEOUT_SECONDS) -> subprocess.CompletedProcess[str]:
        """Runs a command to its end. `env` adds to the sandbox's environment."""
        result = subprocess.run(
            [str(arg) for arg in args], env={**self.env, **(env or {})}, cwd=self.dir, text=True,
            stdin=subprocess.DEVNULL, capture_output=True, timeout=timeout)
        if check and result.returncode != 0:
            raise RuntimeError(f"{result.args} gave {result.returncode}: {result.stderr}")
        return result

    def spawn(self, *args: Arg, env: Mapping[str, str] | None = None) -> Process:
        """Starts a command in a process group of its own. log() has its output."""
        with self._log_file(len(self._children)).open("wb") as log:
            child = subprocess.Popen(
                [str(arg) for arg in args], env={**self.env, **(env or {})}, cwd=self.dir,
                stdin=subprocess.DEVNULL, stdout=log, stderr=log, process_group=0)
        self._children.append(child)
        if Path(str(args[0])).name in APPS:
            make_real_time(child.pid, APP)
        return child

    def log(self, child: Process) -> str:
        return self._log_file(self._children.index(child)).read_text(errors="replace")

    def logs(self) -> str:
        return "".join(f"--- {child.args!r}, exit status {child.poll()}\n{self.log(child)}"
                       for child in self._children if self.log(child) or child.poll())

    def pids(self, word: str = "") -> list[int]:
        """The sandbox's live processes, detached ones too, whose command line contains `word`."""
        mark = f"XDG_RUNTIME_DIR={self.runtime}".encode()
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if (mark in (process / "environ").read_bytes().split(b"\0")
                        and word.encode() in (process / "cmdline").read_bytes()):
                    found.append(int(process.name))
        return found

    def wakeups(self, pid: int) -> int:
        """How often any thread of a process has gone to sleep so far."""
        return sum(int(line.split()[1])
                   for status in Path(f"/proc/{pid}/task").glob("*/status")
                   for line in status.read_text().splitlines()
                   if line.startswith("voluntary_ctxt_switches"))

    def _log_file(self, index: int) -> Path:
        return self.dir / f"{index}.log"

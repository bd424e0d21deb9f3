#!/usr/bin/python3
"""Measures velourctl and velourd against private servers, for docs/figures/controller.md."""

import argparse
import contextlib
import os
import shutil
import signal
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

import numpy as np
import scipy.signal

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests/integration"))

from ctl.pulse import Monitor, PulseAudio  # noqa: E402
from harness import BUILD, PipeWire, Recorder, Sandbox, play, wait_for  # noqa: E402
from harness.engines import ENGINES  # noqa: E402
from harness.signals import RATE, Audio, db, noise, peak_db, sine  # noqa: E402

COMMANDS = (("get", "bass.gain"), ("status",), ("toggle",), ("set", "bass.gain", "0.01+"),
            ("preset", "next"))
RUNS = 300
SETTLE_SECONDS = 2
IDLE_SECONDS = 10
SOAK_ROUNDS = 10
COMMANDS_PER_ROUND = 1000
STREAMS_PER_ROUND = 100
PLAIN = ("set", "bass.enabled", "off", "suppress.enabled", "off", "input.gain", "-10")

Box = TypeVar("Box", bound=Sandbox)


@contextlib.contextmanager
def running(box: Box, *options: str) -> Iterator[Box]:
    try:
        box.start()
        ctl(box, "up", *options)
        yield box
    finally:
        box.close()


def ctl(box: Sandbox, *args: str) -> float:
    """Milliseconds from the start of the process to its end."""
    start = time.perf_counter()
    subprocess.run([str(BUILD / "ctl/velourctl"), *args], env=box.env, check=True,
                   stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return 1000 * (time.perf_counter() - start)


def our_pids(box: Sandbox) -> list[int]:
    """The service, then the filter if there is one."""
    return box.pids("ctl/velourd") + box.pids("running.conf")


def resident_mb(pid: int) -> float:
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def report_round_trips(box: Sandbox) -> None:
    for command in COMMANDS:
        times = [ctl(box, *command) for _ in range(RUNS)]
        print(f"  {' '.join(command):22} median {statistics.median(times):5.1f} ms, "
              f"99 % under {statistics.quantiles(times, n=100)[-1]:5.1f} ms")
    sizes = [resident_mb(pid) for pid in our_pids(box)]
    print(f"  resident: {' + '.join(f'{size:.1f}' for size in sizes)} = {sum(sizes):.1f} MB")


def report_idle(box: Sandbox) -> None:
    time.sleep(SETTLE_SECONDS)
    before = sum(box.wakeups(pid) for pid in our_pids(box))
    time.sleep(IDLE_SECONDS)
    wakeups = sum(box.wakeups(pid) for pid in our_pids(box)) - before
    print(f"  wake-ups in {IDLE_SECONDS} s with nothing playing: {wakeups}")


def report_recovery(server: PipeWire) -> None:
    """Tells silence, plain sound and Velour's sound apart by level, in steps of 10 ms."""
    ctl(server, "reset")
    ctl(server, *PLAIN)
    recorder = Recorder(server)
    silent, plain = [], []
    for _ in range(5):
        app = play(server, sine(1000, 5))
        recorder.take(SETTLE_SECONDS)
        start = len(recorder.audio())
        os.kill(our_pids(server)[1], signal.SIGKILL)
        recorder.take(SETTLE_SECONDS)
        steps = recorder.audio()[start:start + SETTLE_SECONDS * RATE].reshape(-1, RATE // 100, 2)
        levels = [peak_db(step) for step in steps]
        silent.append(10 * sum(level < -41 for level in levels))
        plain.append(10 * sum(level > -39 for level in levels))
        app.kill()
    recorder.stop()
    print(f"  after a kill of the filter, at worst: {max(silent)} ms silent, "
          f"{max(plain)} ms without effects")


def measure_pipewire(engine: str) -> None:
    with running(PipeWire(), "--engine", engine) as server:
        print(f"PipeWire {'.'.join(map(str, server.version))}, {engine}")
        app = play(server, noise(60))
        server.wait_for_link("app", "velour")
        report_round_trips(server)
        app.kill()
        ctl(server, "reset")
        report_idle(server)
        report_recovery(server)


def around(monitor: Monitor, act: Callable[[], object]) -> Audio:
    before = monitor.take(0.5)
    start = len(monitor.audio()) - len(before)
    act()
    monitor.take(0.5)
    return monitor.audio()[start:]


def report_pulse_resets(server: PulseAudio) -> None:
    """Changes a key that is not in use, so that all that is heard is the reset."""
    def change() -> None:
        ctl(server, "set", "action.step", "1+")

    monitor = Monitor(server)
    high_pass = scipy.signal.butter(8, 2000, "high", fs=RATE, output="sos")
    ctl(server, "reset")
    app = server.play(sine(97, 30, -12))
    monitor.take(1)
    clicks = [peak_db(scipy.signal.sosfilt(high_pass, around(monitor, change), axis=0)[2000:])
              for _ in range(10)]
    print(f"  a change under a sine at -12 dBFS, peak over 2 kHz: {max(clicks):.0f} dBFS")
    app.kill()

    ctl(server, "set", "room.enabled", "on", "room.size", "100", "room.mix", "100")
    server.play(np.pad(noise(1), ((0, 5 * RATE), (0, 0))))
    wait_for(lambda: peak_db(monitor.take(0.1)) > -30, "the noise")
    monitor.take(0.8)
    tail = around(monitor, change)
    before, after = (db(float(part.std())) for part in (tail[14400:19200], tail[-4800:]))
    print(f"  a room's tail across a change: {before:.0f} dBFS, then {after:.0f} dBFS")


def measure_pulseaudio(rewinds: bool) -> None:
    with running(PulseAudio(rewinds)) as server:
        print(f"PulseAudio, on a sink that {'rewinds' if rewinds else 'does not rewind'}")
        if rewinds:
            report_idle(server)
            app = server.play(noise(60))
            report_round_trips(server)
            app.kill()
        report_pulse_resets(server)


def soak(engine: str) -> None:
    with running(PipeWire(quantum=256), "--engine", engine) as server:
        print(f"{engine}: commands, streams, then MB and descriptors of the service and the filter")
        pids = our_pids(server)
        for done in range(1, SOAK_ROUNDS + 1):
            for count in range(COMMANDS_PER_ROUND):
                ctl(server, *COMMANDS[count % len(COMMANDS)])
            for count in range(STREAMS_PER_ROUND):
                play(server, noise(0.02), name=f"app{count % 2}").wait()
            ctl(server, "app", "exclude" if done % 2 else "include", "app0")
            print(f"  {done * COMMANDS_PER_ROUND:6} {done * STREAMS_PER_ROUND:5}", *(
                f"{resident_mb(pid):6.2f} {len(os.listdir(f'/proc/{pid}/fd')):3}" for pid in pids))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--soak", action="store_true", help="look for leaks instead")
    soaking = parser.parse_args().soak
    for engine in ENGINES:
        (soak if soaking else measure_pipewire)(engine)
    if not soaking and shutil.which("pulseaudio"):
        measure_pulseaudio(rewinds=True)
        measure_pulseaudio(rewinds=False)


if __name__ == "__main__":
    main()

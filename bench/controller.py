#!/usr/bin/python3
"""Measures velourctl and velourd against private servers, for docs/figures/controller.md."""

import argparse
import contextlib
import json
import os
import resource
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
import soundfile

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests/integration"))

from ctl.pulse import Monitor, PulseAudio  # noqa: E402
from harness import BUILD, PipeWire, Recorder, Sandbox, play, wait_for  # noqa: E402
from harness.engines import ENGINES  # noqa: E402
from harness.signals import RATE, Audio, db, noise, peak_db, sine  # noqa: E402

COMMANDS = (("get", "bass.gain"), ("status",), ("toggle",), ("set", "bass.gain", "0.01+"),
            ("preset", "next"))
RUNS = 300
SETTLE_SECONDS = 2
IDLE_AFTER_SECONDS, IDLE_SECONDS = 5, 10
SOAK_ROUNDS = 10
COMMANDS_PER_ROUND = 1000
STREAMS_PER_ROUND = 100
SCALES = (30, 100, 300)
SCALE_SECONDS = 300
ROUTER = "velour-router"
RESTING_MS = 10
LIST_RUNS = 20
MORE_DEVICES = ("phones", "tv", "dac")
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
    """The service, then its filters, then its router."""
    reply = box.run("busctl", "--user", "call", "org.freedesktop.DBus", "/", "org.freedesktop.DBus",
                    "GetConnectionUnixProcessID", "s", "org.velour.Velour1")
    pids = [int(reply.stdout.split()[1])]
    if not isinstance(box, PipeWire):
        return pids
    graph = box.graph()
    owners = {node["info"]["props"].get("client.id") for node in graph.all("Node")
              if node["info"]["props"]["node.name"].startswith("velour")}
    filters = {int(client["info"]["props"]["pipewire.sec.pid"])
               for client in graph.all("Client") if client["id"] in owners}
    return pids + sorted(filters) + box.pids(ROUTER)


def cpu_ms(pids: list[int]) -> float:
    """The time that these processes' threads have run so far."""
    return sum(int(file.read_text().split()[0])
               for pid in pids for file in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e6


def private_mb(pid: int) -> float:
    lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
    return sum(int(line.split()[1]) for line in lines if line.startswith("Private_")) * 1024 / 1e6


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
    pids = our_pids(box)  # Asking wakes them.
    time.sleep(IDLE_AFTER_SECONDS)
    before = sum(box.wakeups(pid) for pid in pids)
    time.sleep(IDLE_SECONDS)
    wakeups = sum(box.wakeups(pid) for pid in pids) - before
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


def report_one_time_commands(server: Sandbox) -> None:
    bell = "Filter: ON PK Fc {} Hz Gain -1 dB Q 1\n"
    curve = "; ".join(f"{hz:.0f} {np.sin(3 * np.log(hz)):.1f}" for hz in np.geomspace(20, 2e4, 127))
    soundfile.write(server.dir / "room.wav", noise(1, -60), RATE)
    theirs = {"plugins_order": ["exciter", "compressor", "autogain"],
              "exciter": {}, "compressor": {}, "autogain": {}}
    for verb, file in (
        ("eq", server.write("64-bands.txt", "".join(map(bell.format, range(100, 6500, 100))))),
        ("eq", server.write("graphic.txt", f"Preamp: 0\nGraphicEQ: {curve}")),
        ("preset", server.write("theirs.json", json.dumps({"output": theirs}))),
    ):
        print(f"  {verb} import {file.name}: {ctl(server, verb, 'import', str(file)):.0f} ms")
    print(f"  ir load, 1 s long: {ctl(server, 'ir', 'load', str(server.dir / 'room.wav')):.0f} ms")
    print(f"  down: {ctl(server, 'down'):.0f} ms, up: {ctl(server, 'up'):.0f} ms")


def measure_pipewire(engine: str) -> None:
    with running(PipeWire(), "--engine", engine) as server:
        print(f"PipeWire {'.'.join(map(str, server.version))}, {engine}")
        app = play(server, noise(60))
        wait_for(lambda: any(source == "app" for source, _ in server.graph().links(playing=True)),
                 "the app to play")
        report_round_trips(server)
        app.kill()
        ctl(server, "reset")
        report_idle(server)
        report_recovery(server)
        if engine == "native":
            report_one_time_commands(server)


def steady_ms(pids: list[int]) -> float:
    """The CPU time that they use in a second."""
    before = cpu_ms(pids)
    time.sleep(1)
    return cpu_ms(pids) - before


def await_rest(pids: list[int]) -> None:
    """The watchdog never rests altogether while streams play."""
    wait_for(lambda: steady_ms(pids) < RESTING_MS, "the service to rest", timeout=120)


def measure_scale(count: int) -> None:
    """So many streams start, and as many rules exclude apps: every other stream has one."""
    with contextlib.closing(PipeWire(quantum=8192)) as server:
        server.start()
        # PipeWire 0.3.65 mixes at most 128 streams into one port.
        for name in MORE_DEVICES:
            server.add_sink(name)
        targets = ["auto", *MORE_DEVICES]
        rules = [{"name": f"app{2 * index}", "excluded": True} for index in range(count)]
        server.write(server.state / "velour/state.json", json.dumps({"version": 1, "apps": rules}))
        silence = server.dir / "silence.wav"
        soundfile.write(silence, np.zeros((SCALE_SECONDS * RATE, 2), np.int16), RATE)
        ctl(server, "up")
        service = our_pids(server)[:1] + server.pids(ROUTER)
        await_rest(service)
        start = cpu_ms(service)
        for index in range(count):
            props = {"node.name": f"app{index}", "application.name": f"app{index}"}
            # Through nice, so that the harness gives them no real-time priority.
            server.spawn("nice", "pw-play", "--target", targets[index // 2 % len(targets)],
                         "-P", json.dumps(props), silence)
        await_rest(service)
        wait_for(lambda: len({source for source, _ in server.graph().links()
                              if source.startswith("app")}) == count, "the streams", timeout=120)
        await_rest(service)
        routed = cpu_ms(service)
        times = [ctl(server, "app", "list") for _ in range(LIST_RUNS)]
        listing = (cpu_ms(service) - routed) / LIST_RUNS
        print(f"  {count:3}: routing {routed - start:6.0f} ms; app list {listing:5.2f} ms in "
              f"velourd, {statistics.median(times):5.1f} ms in all; "
              f"then {steady_ms(service):.1f} ms a second")


def measure_four_devices() -> None:
    with running(PipeWire()) as server:
        print("Four devices")
        for name in MORE_DEVICES:
            server.add_sink(name)
        for name in server.sinks:
            play(server, noise(0.2), target=name).wait()
        report_idle(server)
        sizes = [private_mb(pid) for pid in our_pids(server)]
        print(f"  private: {' + '.join(f'{size:.1f}' for size in sizes)} = {sum(sizes):.1f} MB")


def measure_growth() -> None:
    # The server needs several descriptors for each stream.
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    print("CPU time of velourd and its router, by the number of streams and of rules")
    for count in SCALES:
        measure_scale(count)
    measure_four_devices()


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
    parser.add_argument("--growth", action="store_true",
                        help="only how the cost grows with streams, rules and devices")
    args = parser.parse_args()
    soaking = args.soak
    if not soaking:
        measure_growth()
    if args.growth:
        return
    for engine in ENGINES:
        (soak if soaking else measure_pipewire)(engine)
    if not soaking and shutil.which("pulseaudio"):
        measure_pulseaudio(rewinds=True)
        measure_pulseaudio(rewinds=False)


if __name__ == "__main__":
    main()

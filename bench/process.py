#!/usr/bin/python3
"""The CPU time of whole processes while music plays, for docs/figures/speed.md.

It compares the native engine with PipeWire's own filters and with Easy Effects, on private servers.
"""

import argparse
import contextlib
import json
import shutil
import sys
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import numpy as np
import soundfile

from measure.plugin import BUILD, TOP, Audio
from measure.signals import RATE, pink, read

sys.path.insert(0, str(TOP / "tests/integration"))

from harness import PipeWire, play, wait_for  # noqa: E402
from harness.easy_effects import start_easy_effects  # noqa: E402

SETTLE_SECONDS, MEASURED_SECONDS = 2, 4
# A process costs a fifth more or less from one start to the next.
STARTS = 5
BANDS = [(31.25 * 2 ** octave, 3 * (-1) ** octave) for octave in range(10)]
PLAIN = {"bass.enabled": 0, "suppress.enabled": 0}
EQUALISER = {f"eq.band{number}.{key}": value for number, (hz, db) in enumerate(BANDS, 1)
             for key, value in (("type", "bell"), ("frequency", hz), ("gain", db))}
THEIR_BANDS = {f"band{index}": {"type": "Bell", "mode": "APO (DR)", "slope": "x1", "frequency": hz,
                                "gain": db, "q": 1} for index, (hz, db) in enumerate(BANDS)}
THEIR_CHAIN = {"equalizer#0": {"num-bands": len(BANDS), "left": THEIR_BANDS, "right": THEIR_BANDS},
               "bass_enhancer#0": {}, "reverb#0": {}, "limiter#0": {}}

# Starts something on a server, and gives its process and the sink to play to.
Starter = Callable[[PipeWire], tuple[int, str | None]]


def response(server: PipeWire, taps: int) -> str:
    path = server.dir / "response.wav"
    soundfile.write(path, pink(2, -60)[:taps], RATE, "FLOAT")
    return str(path)


def velour(values: dict[str, object], taps: int, server: PipeWire) -> tuple[int, None]:
    velourctl = partial(server.run, BUILD / "ctl/velourctl")
    velourctl("up", "--engine", "native")
    velourctl("set", *(f"{key}={value}" for key, value in (PLAIN | values).items()))
    if taps:
        velourctl("ir", "load", response(server, taps))
    graph = server.graph()
    owner = graph.velour_sinks()[0]["client.id"]
    return next(int(client["info"]["props"]["pipewire.sec.pid"]) for client in graph.all("Client")
                if client["id"] == int(owner)), None


def builtin(n_bands: int, taps: int, server: PipeWire) -> tuple[int, str]:
    """filter-chain runs a graph of one channel once for each."""
    nodes: list[dict[str, object]] = [
        {"label": "bq_peaking", "control": {"Freq": hz, "Gain": db, "Q": 1}}
        for hz, db in BANDS[:n_bands]]
    if taps:
        nodes.append({"label": "convolver", "config": {"filename": response(server, taps)}})
    nodes = [node | {"type": "builtin", "name": f"n{index}"}
             for index, node in enumerate(nodes or [{"label": "copy"}])]
    links = [{"output": f"n{index}:Out", "input": f"n{index + 1}:In"}
             for index in range(len(nodes) - 1)]
    modules = [{"name": f"libpipewire-module-{name}"}
               for name in ("protocol-native", "client-node", "adapter")]
    process = server.spawn("pipewire", "-c", server.write("peer.conf", json.dumps({
        "context.spa-libs": {"audio.convert.*": "audioconvert/libspa-audioconvert",
                             "support.*": "support/libspa-support"},
        "context.modules": [*modules, {"name": "libpipewire-module-filter-chain", "args": {
            "filter.graph": {"nodes": nodes, "links": links},
            "audio.channels": 2, "audio.position": ["FL", "FR"],
            "capture.props": {"node.name": "peer", "media.class": "Audio/Sink"},
            "playback.props": {"node.name": "peer.output", "target.object": "speakers"}}}]})))
    server.wait_for_sink("peer")
    return process.pid, "peer"


def easy_effects(server: PipeWire) -> tuple[int, str]:
    server.write(server.config / "easyeffects/output/chain.json", json.dumps(
        {"output": {"blocklist": [], "plugins_order": list(THEIR_CHAIN)} | THEIR_CHAIN}))
    process = start_easy_effects(server)
    wait_for(lambda: server.graph().node("easyeffects_sink"), "Easy Effects")
    server.run("easyeffects", "--load-preset", "chain")
    wait_for(lambda: server.graph().node("ee_soe_limiter"), "its plugins")
    return process.pid, "easyeffects_sink"


def cpu_ns(pid: int) -> int:
    return sum(int(path.read_text().split()[0])
               for path in Path(f"/proc/{pid}/task").glob("*/schedstat"))


def costs(starters: list[Starter], music: Audio, quantum: int) -> list[float]:
    """Nanoseconds for each frame. They all play at once, so that other load affects them alike."""
    with contextlib.ExitStack() as stack:
        servers = [stack.enter_context(contextlib.closing(PipeWire(quantum=quantum)))
                   for _ in starters]
        for server in servers:
            server.start()
        started = [start(server) for start, server in zip(starters, servers)]
        for server, (_, sink) in zip(servers, started):
            play(server, np.tile(music, (3, 1)).astype(np.float32), target=sink)
        time.sleep(SETTLE_SECONDS)
        before = [cpu_ns(pid) for pid, _ in started]
        time.sleep(MEASURED_SECONDS)
        after = [cpu_ns(pid) for pid, _ in started]
    return [(end - start) / (MEASURED_SECONDS * RATE) for start, end in zip(before, after)]


def contests() -> Iterable[tuple[str, int, Starter, Starter]]:
    yield ("The limiter, against a copy", 256, partial(velour, {"limiter.always": 1}, 0),
           partial(builtin, 0, 0))
    yield "Equaliser, 10 bands", 256, partial(velour, dict(EQUALISER), 0), partial(builtin, 10, 0)
    for taps in (4096, 65536):
        yield f"Convolver, {taps} taps", 256, partial(velour, {}, taps), partial(builtin, 0, taps)
    chain = {**EQUALISER, "bass.enabled": 1, "room.enabled": 1}
    for quantum in (256, 1024) if shutil.which("easyeffects") else ():
        yield "Easy Effects' chain", quantum, partial(velour, chain, 0), easy_effects


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("music", type=Path, help="a recording of at least 5 s")
    music = read(parser.parse_args().music, seconds=10)
    print("| Work | Quantum | Velour, ns | Peer, ns | Times as fast |\n|---|---|---|---|---|")
    for name, quantum, *starters in contests():
        ours, theirs = np.median([costs(starters, music, quantum) for _ in range(STARTS)], axis=0)
        print(f"| {name} | {quantum} | {ours:.0f} | {theirs:.0f} | {theirs / ours:.1f} |",
              flush=True)


if __name__ == "__main__":
    main()

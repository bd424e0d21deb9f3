#!/usr/bin/python3
"""Times velour-render against ffmpeg running the peer chain, for docs/figures/render.md."""

import argparse
import os
import resource
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from measure.plugin import BUILD

RATE = 48000
# As in racks.c. ffmpeg takes a control by its number among the plugin's inputs.
SETTINGS = ("bass.gain=10", "room.enabled=on", "room.size=50", "room.mix=40", "chorus.enabled=on",
            "chorus.amount=50")
PEERS = (
    ("caps", "Eq4p", "c0=0|c1=100|c3=6|c4=-1|c8=-1|c12=-1"),
    ("caps", "CompressX2", "c1=0|c2=0.4|c3=0.5|c6=0"),
    ("mbeq_1197", "mbeq", "c10=-6|c11=-6"),
    ("zita-reverbs", "zita-reverb", "c0=0.04|c2=2|c3=1.5|c9=0.3"),
    ("tap_chorusflanger", "tap_chorusflanger", "c0=0.8|c2=50|c3=15|c6=-6"),
    ("fast_lookahead_limiter_1913", "fastLookaheadLimiter", "c0=6|c1=-1|c2=0.1"),
)
FFMPEG = ("ffmpeg", "-nostdin", "-v", "error", "-y")
BEEP_SECONDS = 0.2


def commands(source: Path, bits: int) -> tuple[list[str], list[str]]:
    """Ours, then the peers'. Both write FLAC of the same depth, at the same compression."""
    target = str(source.with_name("out.flac"))
    chain = ",".join(f"ladspa=f={file}:p={label}:c={controls}" for file, label, controls in PEERS)
    return ([str(BUILD / "render/velour-render"), str(source), target, f"--format={bits}",
             "--force", *(f"--set={setting}" for setting in SETTINGS)],
            [*FFMPEG, "-i", str(source), "-af", chain,
             "-sample_fmt", "s16" if bits == 16 else "s32", target])


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(command: list[str]) -> tuple[float, float]:
    """Seconds by the clock, and of CPU time."""
    start, cpu = time.perf_counter(), children_cpu()
    subprocess.run(command, check=True, stderr=subprocess.DEVNULL)
    return time.perf_counter() - start, children_cpu() - cpu


def compare(source: Path, bits: int, rounds: int) -> str:
    """The cells of one row: the programs take turns, and each figure is a median."""
    runs = [[timed(command) for command in commands(source, bits)] for _ in range(rounds)]
    cells = []
    for clock in range(2):
        ours, theirs = (statistics.median(run[side][clock] for run in runs) for side in range(2))
        cells += [f"{ours:.3f}", f"{theirs:.3f}", f"{theirs / ours:.2f}"]
    return " | ".join(cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("music", type=Path, help="a recording, which is looped to length")
    parser.add_argument("--seconds", type=float, default=300, help="of the long input")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    os.environ.setdefault("LADSPA_PATH", "/usr/lib/ladspa:/usr/lib64/ladspa")

    print("| Input, s | Bits out | Velour, s | ffmpeg, s | Times as fast "
          "| Velour, CPU s | ffmpeg, CPU s | Times less CPU |")
    print("|---" * 8 + "|")
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / "in.flac"
        for seconds in (BEEP_SECONDS, options.seconds):
            subprocess.run([*FFMPEG, "-stream_loop", "-1", "-i", options.music, "-t", str(seconds),
                            "-ac", "2", "-ar", str(RATE), "-sample_fmt", "s16", source], check=True)
            for bits in (24, 16):
                print(f"| {seconds:g} | {bits} | {compare(source, bits, options.rounds)} |")


if __name__ == "__main__":
    main()

"""Plays a clip through the shipped filter-chain config in a private PipeWire."""

import contextlib
import signal
import sys
from pathlib import Path

import numpy as np
import soundfile

from harness import PipeWire, play_and_record
from harness.engines import ALL_EFFECTS, config
from harness.pipewire import STOCK_QUANTUM_LIMIT
from harness.signals import RATE, Audio, band_db, db, peak_db
from measure.signals import read, resonate
from measure.song import song

BEFORE, AFTER = Path("before.wav"), Path("after.wav")
SONG_SECONDS = 6
RESONANCE_HZ = 3000
# The clip plays in real time.
MAX_SECONDS = 30
TAIL_SECONDS = 1
AUDIBLE_DBFS = -60
BASS_HZ, MIDS_HZ = (20, 120), (500, 8000)


def synthesise() -> Audio:
    print(f"The clip is a synthesised piece with a harsh resonance at {RESONANCE_HZ} Hz.")
    clip = resonate(song(SONG_SECONDS), RESONANCE_HZ, gain=18, q=8)
    return np.asarray(0.5 * clip / np.abs(clip).max(), np.float32)


def load(file: Path) -> Audio:
    if any(output.exists() and output.samefile(file) for output in (BEFORE, AFTER)):
        sys.exit(f"run: the demo would overwrite {file}; give the clip another name")
    try:
        clip = np.asarray(read(file, seconds=MAX_SECONDS), np.float32)
        if soundfile.info(file).duration > MAX_SECONDS:
            print(f"Taking the first {MAX_SECONDS} s. velour-render processes whole files.")
    except soundfile.SoundFileError as error:
        sys.exit(f"run: cannot read {file} as audio: {error}")
    if peak_db(clip) < AUDIBLE_DBFS:
        sys.exit(f"run: {file} has no sound to work on")
    return clip


def first_sound(audio: Audio) -> int:
    return int(np.argmax(audio.any(axis=1)))


def through_pipewire(clip: Audio) -> Audio:
    """What reaches the device, lined up with `clip`."""
    # With the largest quantum, a busy machine drops no block from the recording.
    with contextlib.closing(PipeWire(quantum=STOCK_QUANTUM_LIMIT)) as server:
        server.start()
        server.start_filter(config(server, "filter-chain", ALL_EFFECTS))
        recording = play_and_record(server, clip)
    if not recording.any():
        sys.exit("run: no sound came out of the private PipeWire")
    return recording[max(first_sound(recording) - first_sound(clip), 0):][:len(clip)]


def deepest_cut(before: Audio, after: Audio) -> tuple[float, float]:
    """The sixth of an octave that sank most against the others, in Hz, and by how many dB."""
    edges = 250 * 2 ** (np.arange(34) / 6)
    changes = np.array([band_db(after, low, high) - band_db(before, low, high)
                        for low, high in zip(edges, edges[1:])])
    band = int(np.argmin(changes))
    return float(np.sqrt(edges[band] * edges[band + 1])), float(np.median(changes) - changes[band])


def side_db(audio: Audio) -> float:
    return db(float(np.std(audio[:, 0] - audio[:, 1]))) - db(float(np.std(audio)) * 2)


def report(before: Audio, after: Audio, frames: int) -> None:
    """`frames` is the clip's length; silence follows it."""
    def change(band: tuple[int, int]) -> float:
        return band_db(after, *band) - band_db(before, *band)

    hz, cut = deepest_cut(before, after)
    ringing = np.flatnonzero(np.abs(after[frames:]).max(axis=1) > 10 ** (AUDIBLE_DBFS / 20))
    width = f"{side_db(before):.1f} dB" if side_db(before) > AUDIBLE_DBFS else "mono"
    print(f"""
Suppressor  the deepest cut is {cut:.1f} dB, near {hz:.0f} Hz
Bass        {change(BASS_HZ) - change(MIDS_HZ):+.1f} dB under {BASS_HZ[1]} Hz, against the mids
Room        rings for {ringing.max(initial=0) / RATE:.2f} s after the clip ends
Chorus      the stereo difference goes from {width} to {side_db(after):.1f} dB
Peak        from {peak_db(before):.1f} to {peak_db(after):.1f} dBFS

Wrote {BEFORE} and {AFTER}.""")


def main() -> None:
    # Leaves by an exception, so that the private servers are stopped.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    clip = load(Path(sys.argv[1])) if len(sys.argv) > 1 else synthesise()
    before = np.pad(clip, ((0, TAIL_SECONDS * RATE), (0, 0)))
    print(f"Playing {len(before) / RATE:.0f} s through a private PipeWire, not your speakers, with")
    print(" ", *(f"{key}={value}" for key, value in ALL_EFFECTS.items()), flush=True)
    after = through_pipewire(before)
    try:
        for file, audio in ((BEFORE, before), (AFTER, after)):
            soundfile.write(file, audio, RATE, subtype="FLOAT")
    except soundfile.SoundFileError as error:
        sys.exit(f"run: cannot write in {Path.cwd()}: {error}")
    report(before, after, len(clip))


if __name__ == "__main__":
    main()

"""Apps that play into a private PipeWire, and recorders of what reaches its devices."""

import json
import tempfile
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import soundfile

from .pipewire import LAYOUTS, PipeWire
from .sandbox import TIMEOUT_SECONDS, Process, wait_for
from .signals import Audio

SAMPLE_BYTES = 4
HEADER_BYTES = 512  # more than any WAV header that pw-record writes
# Covers the buffers between a player that has finished and the recorder's file.
DRAIN_QUANTA = 6


def _new_wav(folder: Path) -> Path:
    return Path(tempfile.mkdtemp(dir=folder)) / "audio.wav"


def play(server: PipeWire, audio: Audio, name: str = "app", target: str | None = None,
         props: Mapping[str, object] | None = None, rate: int | None = None) -> Process:
    """Starts an app that plays `audio` once. Its node and application are called `name`."""
    file = _new_wav(server.dir)
    # pw-play 0.3.65 drops the last partial quantum.
    padded = np.pad(audio, ((0, 2 * server.quantum), (0, 0)))
    soundfile.write(file, padded, rate or server.rate, subtype="FLOAT")
    positions = next(names for names in LAYOUTS.values() if len(names) == audio.shape[1])
    props = {"node.name": name, "application.name": name, "media.role": "Music", **(props or {})}
    return server.spawn(
        "pw-play", "--channel-map", ",".join(positions), *(["--target", target] if target else []),
        "--media-role", str(props["media.role"]), "-P", json.dumps(props), file)


class Recorder:
    """Records what a device plays, after its volume, bit for bit and at the graph's rate.

    A recorder keeps the device running unless it is `passive`.
    """

    def __init__(self, server: PipeWire, sink: str = "speakers", passive: bool = False) -> None:
        self._server = server
        self._file = _new_wav(server.memory)
        self._channels = int(server.sinks[sink]["audio.channels"])
        self.rate = server.rate
        self.name = f"recorder-{self._file.parent.name}"
        props = {"node.name": self.name, "stream.capture.sink": True, "node.passive": passive,
                 "node.dont-reconnect": True, "node.dont-fallback": True}
        self._process = server.spawn(
            "pw-record", "--target", sink, "--format", "f32", "--rate", self.rate,
            "--channels", self._channels, "--channel-map", server.sinks[sink]["audio.position"],
            "-P", json.dumps(props), self._file)
        server.wait_for_link(sink, self.name)
        if not passive:
            wait_for(lambda: len(self.audio()), "the recording to start")

    def audio(self) -> Audio:
        """All that has been recorded so far."""
        # The header gives no length until the file is closed.
        content = self._file.read_bytes()
        start = content.find(b"data", 0, HEADER_BYTES) + len(b"data....")
        frames = max(len(content) - start, 0) // (SAMPLE_BYTES * self._channels)
        samples = content[start:start + frames * SAMPLE_BYTES * self._channels]
        return np.frombuffer(samples, np.float32).reshape(frames, self._channels)

    def take(self, seconds: float) -> Audio:
        """Waits for the next `seconds` of audio."""
        start = len(self.audio())
        end = start + round(seconds * self.rate)
        wait_for(lambda: len(self.audio()) >= end, "the recording", seconds + TIMEOUT_SECONDS)
        return self.audio()[start:end]

    def stop(self) -> Audio:
        self._process.kill()
        self._process.wait()
        return self.audio()


def play_and_record(server: PipeWire, audio: Audio, sink: str = "speakers", name: str = "app",
                    target: str | None = None, props: Mapping[str, object] | None = None) -> Audio:
    """What `sink` plays while an app plays `audio`, with some silence before and after."""
    recorder = Recorder(server, sink)
    play(server, audio, name, target, props).wait(len(audio) / server.rate + TIMEOUT_SECONDS)
    recorder.take(DRAIN_QUANTA * server.quantum / server.rate)
    return recorder.stop()

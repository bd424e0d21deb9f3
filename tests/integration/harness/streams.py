"""Apps that play into a private PipeWire, and recorders of what reaches its devices."""

import json
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import soundfile

from .graph import Object
from .pipewire import LAYOUTS, PipeWire
from .sandbox import TIMEOUT_SECONDS, Arg, Process, Sandbox, wait_for
from .signals import Audio

SAMPLE_BYTES = 4
HEADER_BYTES = 512  # more than any WAV header that pw-record writes
# Covers the buffers between a player that has finished and the recorder's file.
DRAIN_QUANTA = 6
HUNG_LINK_SECONDS = 5.0


def _new_wav(folder: Path) -> Path:
    return Path(tempfile.mkdtemp(dir=folder)) / "audio.wav"


def play(server: PipeWire, audio: Audio, name: str = "app", target: str | None = None,
         props: Mapping[str, object] | None = None, rate: int | None = None,
         positions: Sequence[str] = ()) -> Process:
    """Starts an app that plays `audio` once. Its node and application are called `name`."""
    file = _new_wav(server.dir)
    # pw-play 0.3.65 drops the last partial quantum.
    padded = np.pad(audio, ((0, 2 * server.quantum), (0, 0)))
    soundfile.write(file, padded, rate or server.rate, subtype="FLOAT")
    positions = positions or next(names for names in LAYOUTS.values()
                                  if len(names) == audio.shape[1])
    props = {"node.name": name, "application.name": name, "media.role": "Music", **(props or {})}
    return server.spawn(
        "pw-play", "--channel-map", ",".join(positions), *(["--target", target] if target else []),
        "--media-role", str(props["media.role"]), "-P", json.dumps(props), file)


def pw_link(server: PipeWire, *args: Arg, check: bool = True) -> bool:
    """Whether it succeeded. pw-link 0.3.65 can hang, probably at exit, which is no error."""
    try:
        return server.run("pw-link", *args, check=check, timeout=HUNG_LINK_SECONDS).returncode == 0
    except subprocess.TimeoutExpired:
        return False


def _link(server: PipeWire, output: int, input_: int, passive: bool) -> None:
    if not pw_link(server, *(["--passive"] if passive else []), output, input_, check=False):
        wait_for(lambda: (output, input_) in server.graph().port_links(),
                 f"a link from port {output} to {input_}")


def wire(server: PipeWire, source: str, sink: str, channels: int = 2,
         passive: bool = False) -> None:
    """Links two nodes port by port, as a patchbay does, once both have their ports."""
    def pairs() -> list[tuple[Object, Object]]:
        graph = server.graph()
        found = list(zip(graph.ports(source, "output"), graph.ports(sink, "input")))
        return found if len(found) >= channels else []

    for output, input_ in wait_for(pairs, f"the ports of {source} and {sink}")[:channels]:
        _link(server, output["id"], input_["id"], passive)


class Recording:
    """A file of floats, which some program is to write while we read it.

    It is a new WAV file, or else what is appended to the `raw` one from now on.
    """

    def __init__(self, box: Sandbox, channels: int, rate: int, raw: Path | None = None) -> None:
        self.file = raw or _new_wav(box.memory)
        self.file.touch()
        self.rate = rate
        self._is_raw = raw is not None
        self._channels = channels
        self._skipped = self.file.stat().st_size // (SAMPLE_BYTES * channels)

    def _data_offset(self) -> int | None:
        if self._is_raw:
            return 0
        # The header gives no length until the file is closed.
        with self.file.open("rb") as file:
            at = file.read(HEADER_BYTES).find(b"data")
        return None if at < 0 else at + len(b"data....")

    def frames(self) -> int:
        """How much has been recorded so far."""
        offset = self._data_offset()
        size = 0 if offset is None else self.file.stat().st_size - offset
        return size // (SAMPLE_BYTES * self._channels) - self._skipped

    def audio(self, start: int = 0) -> Audio:
        """All that has been recorded so far, from the frame `start` on."""
        count = max(self.frames() - start, 0) * self._channels
        before = (self._skipped + start) * self._channels * SAMPLE_BYTES
        samples = np.fromfile(self.file, np.float32, count,
                              offset=(self._data_offset() or 0) + before)
        return samples.reshape(-1, self._channels)

    def take(self, seconds: float) -> Audio:
        """Waits for the next `seconds` of audio."""
        start, count = self.frames(), round(seconds * self.rate)
        wait_for(lambda: self.frames() >= start + count, "the recording", seconds + TIMEOUT_SECONDS)
        return self.audio(start)[:count]


class Recorder(Recording):
    """Records what a device plays, after its volume, bit for bit.

    That is the true output of an ALSA sink, at the device's rate, or the monitor of a null sink, at
    the graph's. A stream on the monitor keeps either running, unless it is `passive`. It is wired
    by hand, so that no policy can move it or put a filter before it.
    """

    def __init__(self, server: PipeWire, sink: str = "speakers", passive: bool = False) -> None:
        device, output = server.sinks[sink], server.output_file(sink)
        rate = device.get("audio.rate", server.rate) if output else server.rate
        super().__init__(server, int(device["audio.channels"]), int(rate), output)
        monitor_file = _new_wav(server.memory) if output else self.file
        self.name = f"recorder-{monitor_file.parent.name}"
        props = {"node.name": self.name, "node.passive": passive, "node.autoconnect": False}
        # A device's own positions may repeat, or be unknown.
        positions = ([f"AUX{index}" for index in range(self._channels)] if self._channels > 1
                     else LAYOUTS["mono"])
        self._process = server.spawn(
            "pw-record", "--target", 0, "--format", "f32", "--rate", server.rate,
            "--channels", self._channels,
            "--channel-map", ",".join(positions),
            "-P", json.dumps(props), monitor_file)
        wire(server, sink, self.name, self._channels, passive)
        if not passive:
            # The channels were linked one by one, so the first blocks lack some.
            self.take(2 * server.quantum / server.rate)
            self._skipped += self.frames() - 1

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

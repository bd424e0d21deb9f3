"""A private PulseAudio whose only devices are null sinks, with its players and recorders."""

import json
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from harness.sandbox import Arg, Process, Sandbox, wait_for
from harness.signals import RATE, Audio

STEREO = "front-left,front-right"
SURROUND = STEREO + ",front-center,lfe,rear-left,rear-right"

# The modules are those of a stock default.pa that take part in routing. Without the microphone, a
# recorder would be on the default source, and be moved whenever that changes.
SCRIPT = """load-module module-device-restore
load-module module-stream-restore
{sinks}
load-module module-null-source source_name=mic
set-default-source mic
load-module module-default-device-restore
load-module module-always-sink
load-module module-native-protocol-unix
"""


def _stream_args(channel_map: str) -> list[str]:
    return ["--raw", "--format=float32le", f"--rate={RATE}", f"--channel-map={channel_map}",
            f"--channels={channel_map.count(',') + 1}"]


class PulseAudio(Sandbox):
    """Starts with one stereo sink, "speakers". Sinks that rewind are like most sound cards."""

    def __init__(self, rewinds: bool) -> None:
        super().__init__()
        self.rewinds = rewinds
        self.maps = {"speakers": STEREO}

    def start(self) -> None:
        super().start()
        self.start_server()

    def start_server(self) -> None:
        sinks = "\n".join(f"load-module module-null-sink {self._sink_args(name)}"
                          for name in self.maps)
        self.daemon = self.spawn(
            "pulseaudio", "-n", "--exit-idle-time=-1", "--use-pid-file=no", "--realtime=no",
            "-F", self.write("default.pa", SCRIPT.format(sinks=sinks)))
        wait_for(lambda: self.run("pactl", "info", check=False).returncode == 0, "pulseaudio")

    def stop_server(self) -> None:
        self.daemon.terminate()
        self.daemon.wait()

    def pactl(self, *args: Arg) -> str:
        return self.run("pactl", *args).stdout.strip()

    def sinks(self) -> dict[str, Any]:
        listing = self.pactl("-f", "json", "list", "sinks")
        return {sink["name"]: sink for sink in json.loads(listing)}

    def add_sink(self, name: str, channel_map: str = STEREO) -> None:
        self.maps[name] = channel_map
        self.pactl("load-module", "module-null-sink", self._sink_args(name))

    def remove_sink(self, name: str) -> None:
        del self.maps[name]
        self.pactl("unload-module", self.sinks()[name]["owner_module"])

    def new_file(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.dir)) / "audio.raw"

    def play(self, audio: Audio) -> Process:
        file = self.new_file()
        audio.tofile(file)
        return self.spawn("pacat", *_stream_args(STEREO if audio.shape[1] == 2 else SURROUND),
                          "--latency-msec=500", file)

    def _sink_args(self, name: str) -> str:
        return (f"sink_name={name} format=float32le rate={RATE} channel_map={self.maps[name]} "
                f"channels={self.maps[name].count(',') + 1} norewinds={int(not self.rewinds)}")


class Monitor:
    """Records what a device plays, after its volume."""

    rate = RATE

    def __init__(self, server: PulseAudio, sink: str = "speakers") -> None:
        self._file = server.new_file()
        self._file.touch()
        self._channels = server.maps[sink].count(",") + 1
        server.spawn("parec", "-d", f"{sink}.monitor", *_stream_args(server.maps[sink]),
                     "--latency-msec=80", self._file)
        wait_for(lambda: len(self.audio()), "the recording to start")

    def audio(self) -> Audio:
        samples = np.fromfile(self._file, np.float32)
        return samples[:len(samples) // self._channels * self._channels].reshape(-1, self._channels)

    def take(self, seconds: float) -> Audio:
        start = len(self.audio())
        end = start + round(seconds * RATE)
        wait_for(lambda: len(self.audio()) >= end, "the recording")
        return self.audio()[start:end]

"""A private PipeWire and WirePlumber, whose devices are null sinks or ALSA taps."""

import contextlib
import functools
import json
import re
import signal
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

from .graph import Graph, Object
from .sandbox import BUILD, Process, Sandbox, wait_for
from .scheduling import rank_server

LAYOUTS = {
    "mono": ["MONO"],
    "stereo": ["FL", "FR"],
    "5.1": ["FL", "FR", "FC", "LFE", "RL", "RR"],
    "7.1": ["FL", "FR", "FC", "LFE", "RL", "RR", "SL", "SR"],
}
STOCK_QUANTUM_LIMIT = 8192
# As the `props` of add_sink(), these give a null sink on any server.
NULL_SINK = {"factory.name": "support.null-audio-sink", "monitor.channel-volumes": True}
ALSA_SINK = {"factory.name": "api.alsa.pcm.sink", "node.pause-on-idle": False}
ASOUNDRC = f"""pcm_type.tap.lib "{BUILD}/tests/libalsa-tap.so"
pcm.tap {{ @args [ FILE ] @args.FILE.type string type tap file $FILE }}
"""

# For WirePlumber 0.5, then 0.4: never open a sound card, a camera or Bluetooth.
NO_HARDWARE = {
    "wireplumber.conf.d/sandbox.conf": """wireplumber.profiles = { main = {
        hardware.audio = disabled, hardware.bluetooth = disabled
        hardware.video-capture = disabled, support.logind = disabled } }""",
}
NO_HARDWARE_LUA = {
    "main.lua.d/89-sandbox.lua": """for _, m in ipairs{alsa_monitor, v4l2_monitor,
        libcamera_monitor} do m.enable = function() end end""",
    "bluetooth.lua.d/90-enable-all.lua": "",
}


@functools.cache
def _version(program: str) -> tuple[int, ...]:
    text = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
    return tuple(int(part) for part in re.findall(r"(\d+)\.(\d+)\.(\d+)", text)[-1])


@functools.cache
def _folder(package: str, variable: str) -> str:
    return subprocess.check_output(["pkg-config", "--variable", variable, package],
                                   text=True).strip()


class PipeWire(Sandbox):
    """Starts with one stereo sink, "speakers". With `pulse`, pipewire-pulse runs too.

    With `alsa`, its sinks are ALSA nodes on alsa-tap.c, whose true output can be recorded.
    """

    def __init__(self, rate: int = 48000, quantum: int = 1024, pulse: bool = False,
                 alsa: bool = False) -> None:
        super().__init__()
        self.rate, self.quantum = rate, quantum
        self.pulse, self.alsa = pulse, alsa
        self.version = _version("pipewire")
        self.wireplumber_version = _version("wireplumber")
        self.has_smart_filters = self.wireplumber_version >= (0, 5)
        self.sinks = {"speakers": self._sink_props("speakers", "stereo", None, 1000, {})}
        self.daemons: list[Process] = []

    def start(self) -> None:
        super().start()
        self.write(self.home / ".asoundrc", ASOUNDRC)
        for name, text in (NO_HARDWARE if self.has_smart_filters else NO_HARDWARE_LUA).items():
            self.write(self.config / "wireplumber" / name, text)
        self.start_server()

    def start_server(self) -> None:
        """Starts PipeWire and WirePlumber, with the sinks that were there before."""
        self.write(self.config / "pipewire/pipewire.conf.d/00-sandbox.conf", json.dumps({
            "context.properties": {
                "default.clock.rate": self.rate,
                "default.clock.quantum": self.quantum,
                "default.clock.min-quantum": self.quantum,
                "default.clock.max-quantum": self.quantum,
                "default.clock.quantum-limit": max(self.quantum, STOCK_QUANTUM_LIMIT),
                "vm.overrides": {},  # the stock value raises the quantum in a virtual machine
                "module.x11.bell": False,
                "module.jackdbus-detect": False,
            },
            "context.objects": [{"factory": "adapter", "args": props}
                                for props in self.sinks.values()],
        }, indent=4))
        self.daemons = [self.spawn("pipewire")]
        wait_for(lambda: self.run("pw-cli", "info", "0", check=False).returncode == 0, "pipewire")
        self.daemons.append(self.spawn("wireplumber"))
        # A pw-dump that ends just as the metadata appears would do what stop_metadata_events()
        # does. pw-link binds no metadata, and the ports come after it.
        list_ports = ("timeout", "-s", "KILL", 5, "pw-link", "-i")  # pw-link 0.3.65 can hang
        wait_for(lambda: not self.sinks or self.run(*list_ports, check=False).stdout, "WirePlumber")
        for name in self.sinks:
            self.wait_for_sink(name)
        wait_for(self.default_sink, "a default sink")
        rank_server(self.daemons[0].pid)
        if self.pulse:
            self.daemons.append(self.spawn("pipewire-pulse"))
            wait_for(lambda: self.run("pactl", "info", check=False).returncode == 0,
                     "pipewire-pulse")

    def stop_server(self) -> None:
        while self.daemons:
            daemon = self.daemons.pop()
            daemon.terminate()
            daemon.wait()

    def restart_server(self) -> None:
        self.stop_server()
        self.start_server()

    def stop_metadata_events(self) -> None:
        """After a client has quit while binding the metadata, PipeWire announces no change."""
        wireplumber = self.daemons[1]
        wireplumber.send_signal(signal.SIGSTOP)
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.run("pw-metadata", timeout=1)
        wireplumber.send_signal(signal.SIGCONT)

    def set_clock(self, rate: int, quantum: int) -> None:
        """Changes the running graph's clock."""
        self.rate, self.quantum = rate, quantum
        self.run("pw-metadata", "-n", "settings", 0, "clock.force-rate", rate)
        self.run("pw-metadata", "-n", "settings", 0, "clock.force-quantum", quantum)

    def graph(self) -> Graph:
        return Graph(self.run("pw-dump", "--no-colors").stdout)

    def node(self, name: str) -> Object:
        """Waits for a node to exist."""
        return wait_for(lambda: self.graph().node(name), f"the node {name}")

    def wait_for_sink(self, name: str) -> None:
        wait_for(lambda: self.graph().ports(name, "input"), f"the ports of {name}")

    def wait_for_link(self, source: str, sink: str) -> None:
        wait_for(lambda: (source, sink) in self.graph().links(), f"a link from {source} to {sink}")

    def add_sink(self, name: str, layout: str = "stereo", rate: int | None = None,
                 priority: int = 500, props: Mapping[str, object] | None = None) -> None:
        """Plugs a device in. With a priority over 1000, WirePlumber prefers it to the speakers.

        `layout` is a key of LAYOUTS, or positions such as "AUX0,AUX1".
        """
        self.sinks[name] = self._sink_props(name, layout, rate, priority, props or {})
        self.run("pw-cli", "create-node", "adapter",
                 json.dumps(self.sinks[name] | {"object.linger": True}))
        self.wait_for_sink(name)

    def remove_sink(self, name: str) -> None:
        del self.sinks[name]
        self.run("pw-cli", "destroy", self.node(name)["id"])
        wait_for(lambda: not self.graph().node(name), f"{name} to go")

    def output_file(self, name: str) -> Path | None:
        """The raw floats that an ALSA sink has played, or None for a null sink."""
        path = self.sinks[name].get("api.alsa.path")
        return Path(path.removeprefix("tap:")) if path else None

    def default_sink(self, configured: bool = False) -> str | None:
        """The default sink in effect or, with `configured`, the one that the user picked."""
        key = "default.configured.audio.sink" if configured else "default.audio.sink"
        value = self.graph().metadata(key)
        return str(value["name"]) if value else None

    def pick_sink(self, name: str) -> None:
        """Picks an output as a desktop's sound settings do. Doesn't wait for the effect."""
        self.run("wpctl", "set-default", self.node(name)["id"])

    def volume(self, name: str) -> float:
        """A node's volume on the scale of wpctl and of desktops: the gain is its cube."""
        return round(float(max(self.graph().props(name)["channelVolumes"]) ** (1 / 3)), 3)

    def set_volume(self, name: str, volume: float) -> None:
        self._wake(name)
        self.run("wpctl", "set-volume", self.node(name)["id"], volume)
        wait_for(lambda: abs(self.volume(name) - volume) < 0.005, f"the volume of {name}")

    def muted(self, name: str) -> bool:
        return bool(self.graph().props(name)["mute"])

    def set_mute(self, name: str, mute: bool) -> None:
        self._wake(name)
        self.run("wpctl", "set-mute", self.node(name)["id"], int(mute))
        wait_for(lambda: self.muted(name) == mute, f"the mute of {name}")

    def control(self, key: str) -> float | None:
        """The value of one of Velour's controls, such as "bass.gain"."""
        graph = self.graph()
        value = graph.props(graph.velour()).get(f"velour:{key}")
        return None if value is None else float(value)

    def set_controls(self, values: Mapping[str, float]) -> None:
        params = " ".join(f'"velour:{key}" {float(value)}' for key, value in values.items())
        self.run("pw-cli", "set-param", self.node(self.graph().velour())["id"], "Props",
                 f"{{ params = [ {params} ] }}")

    def start_filter(self, config: str | Path) -> Process:
        """Runs a config from the build tree with no controller, and sends apps through it."""
        process = self.spawn("pipewire", "-c", config, env=self.plugin_env())
        self.wait_for_sink("velour")
        self.pick_sink("velour")
        wait_for(lambda: self.default_sink() == "velour", "velour to be the default")
        wait_for(lambda: any(source == "velour.output" for source, _ in self.graph().links()),
                 "the filter's output to be linked")
        return process

    @staticmethod
    def plugin_env() -> dict[str, str]:
        """What lets a process find the plugins of the build tree."""
        return {
            "LADSPA_PATH": f"{BUILD}/ladspa",
            "SPA_PLUGIN_DIR": f"{BUILD}/spa-plugin:{_folder('libspa-0.2', 'plugindir')}",
            "PIPEWIRE_MODULE_DIR":
                f"{BUILD}/spa-plugin/module:{_folder('libpipewire-0.3', 'moduledir')}",
        }

    def _wake(self, name: str) -> None:
        """PipeWire 1.4 doesn't announce the volume of a null sink that has never run."""
        if self.version[:2] == (1, 4) and self.graph().state(name) == "suspended":
            recorder = self.spawn("pw-record", "--target", name, "-P",
                                  "{ stream.capture.sink = true }", self.dir / "wake.wav")
            wait_for(lambda: self.graph().state(name) == "running", f"{name} to run")
            recorder.kill()
            wait_for(lambda: self.graph().state(name) != "running", f"{name} to stop")

    def _new_tap(self) -> Object:
        with tempfile.NamedTemporaryFile(dir=self.memory, delete=False) as file:
            return {**ALSA_SINK, "api.alsa.path": f"tap:{file.name}"}

    def _sink_props(self, name: str, layout: str, rate: int | None, priority: int,
                    props: Mapping[str, object]) -> Object:
        positions = LAYOUTS.get(layout, layout.split(","))
        # An ALSA node overwrites device.api, so it cannot pass for a Bluetooth headset.
        is_tap = self.alsa and not props.keys() & {"factory.name", "device.api"}
        return {
            **(self._new_tap() if is_tap else NULL_SINK),
            "node.name": name,
            "node.description": name.capitalize(),
            "media.class": "Audio/Sink",
            "audio.position": ",".join(positions),
            "audio.channels": len(positions),
            "state.restore-props": False,  # as on a sound card
            "priority.session": priority,
            "priority.driver": priority,
            # WirePlumber 0.4.13 crashes if a sink goes while its suspend timer runs.
            "session.suspend-timeout-seconds": 0,
            **({"audio.rate": rate} if rate else {}),
            **props,
        }

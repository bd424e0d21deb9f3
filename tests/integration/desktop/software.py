"""Other programs on a desktop: filters, combined outputs, PulseAudio clients and recorders."""

import json
import shutil
import tempfile
from pathlib import Path

import pytest

from harness import Recording, wait_for
from harness.signals import RATE

EQ_DB = -12
STOCK_EQ = Path("/usr/share/pipewire/filter-chain/sink-eq6.conf")
# WirePlumber 0.4.13 crashes if a sink goes while its suspend timer runs.
SINK = "media.class = Audio/Sink session.suspend-timeout-seconds = 0"


def standalone(modules):
    """A config that runs these modules in a process of their own."""
    return """context.spa-libs = {
    audio.convert.* = audioconvert/libspa-audioconvert
    support.* = support/libspa-support
}
context.modules = [
    { name = libpipewire-module-rt flags = [ ifexists nofail ] }
    { name = libpipewire-module-protocol-native }
    { name = libpipewire-module-client-node }
    { name = libpipewire-module-adapter }
    %s
]
""" % modules


def host(server, sink, module, args):
    config = standalone(f"{{ name = libpipewire-module-{module} args = {{ {args} }} }}")
    process = server.spawn("pipewire", "-c", server.write(f"{sink}.conf", config))
    server.wait_for_sink(sink)
    return process


def equaliser(server, sink_props=""):
    """A sink, "eq", that plays EQ_DB lower."""
    return host(server, "eq", "filter-chain", f"""audio.position = [ FL FR ]
        filter.graph = {{ nodes = [ {{ type = builtin name = cut label = bq_highshelf
                                      control = {{ Freq = 0 Q = 1 Gain = {EQ_DB} }} }} ] }}
        capture.props = {{ node.name = eq {SINK} {sink_props} }}
        playback.props = {{ node.name = eq.out node.passive = true }}""")


def loopback(server, name="loop", sink_props="", output_props=""):
    return host(server, name, "loopback", f"""audio.position = [ FL FR ]
        capture.props = {{ node.name = {name} {SINK} {sink_props} }}
        playback.props = {{ node.name = {name}.out node.passive = true {output_props} }}""")


def microphone(server):
    server.run("pw-cli", "create-node", "adapter", json.dumps({
        "factory.name": "support.null-audio-sink", "node.name": "mic", "object.linger": True,
        "media.class": "Audio/Source/Virtual", "audio.position": "FL,FR"}))
    wait_for(lambda: server.graph().ports("mic", "output"), "the microphone")


def virtual_sink(server, kind):
    """Starts a filter that follows the default device. Returns its sink's name and its gain."""
    if kind == "equaliser":
        equaliser(server)
        return "eq", EQ_DB
    if kind == "loopback":
        loopback(server)
        return "loop", 0
    if kind == "echo-cancel":
        microphone(server)
        host(server, "echo", "echo-cancel", f"""library.name = aec/libspa-aec-null
            node.latency = 1024/48000
            sink.props = {{ node.name = echo {SINK} }} source.props = {{ node.name = echo.mic }}""")
        return "echo", 0
    if not STOCK_EQ.exists():
        pytest.skip("this PipeWire ships no example equaliser")
    folder = server.config / "pipewire/filter-chain.conf.d"
    folder.mkdir(parents=True)
    shutil.copy(STOCK_EQ, folder)
    server.spawn("pipewire", "-c", "filter-chain.conf")
    server.wait_for_sink("effect_input.eq6")
    return "effect_input.eq6", 0


def combine(server, members):
    """A sink, "both", for the "named" speakers and phones, or for "all" sinks."""
    if members == "pactl":
        server.run("pactl", "load-module", "module-combine-sink", "sink_name=both")
        server.wait_for_sink("both")
        return
    matches = ('{ media.class = "Audio/Sink" }' if members == "all" else
               "{ node.name = speakers } { node.name = phones }")
    host(server, "both", "combine-stream", f"""combine.mode = sink node.name = both
        combine.props = {{ audio.position = [ FL FR ] {SINK} }}
        stream.rules = [ {{ matches = [ {matches} ] actions = {{ create-stream = {{ }} }} }} ]""")


def pulse_play(box, audio, *options, name="app"):
    file = Path(tempfile.mkdtemp(dir=box.dir)) / "audio.raw"
    audio.tofile(file)
    return box.spawn("pacat", "--raw", "--format=float32le", f"--rate={RATE}", "--channels=2",
                     "--latency-msec=300", f"--client-name={name}", f"--property=node.name={name}",
                     *options, file)


def pulse_record(box, source):
    recording = Recording(box, 2, RATE)
    box.spawn("parec", "--device", source, "--file-format=wav", "--format=float32le",
              f"--rate={RATE}", "--channels=2", "--latency-msec=60", recording.file)
    wait_for(recording.frames, "the recording to start")
    return recording


def monitor_record(server, sink=None):
    """A recorder that WirePlumber links, to this sink's monitor or the default one's."""
    recording = Recording(server, 2, RATE)
    server.spawn("pw-record", *(["--target", sink] if sink else []), "--format", "f32",
                 "-P", "{ stream.capture.sink = true }", recording.file)
    wait_for(recording.frames, "the recording to start")
    return recording

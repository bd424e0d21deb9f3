"""`velourctl check` refuses configs that would lose sound, and passes all others."""

import os
import re
import select
import signal
import socket
import struct
import time
import wave

import pytest

from driver import HAS_NATIVE, Ctl, has_ended
from harness import BUILD, wait_for
from harness.engines import shipped
from harness.pipewire import _version

needs_native = pytest.mark.skipif(not HAS_NATIVE, reason="built without the native node")
needs_1_4 = pytest.mark.skipif(_version("pipewire") < (1, 4), reason="needs PipeWire 1.4")

STEREO = "audio.position = [ FL FR ]"
PAIR_IN, PAIR_OUT = '"velour:in_l" "velour:in_r"', '"velour:out_l" "velour:out_r"'


def config(nodes="", links=(), inputs=PAIR_IN, outputs=PAIR_OUT, *, layout=STEREO, control="",
           label="velour", sink="", output="", flags="", later="", top=""):
    wires = "\n".join(f'{{ output = "{a}" input = "{b}" }}' for a, b in links)
    return f"""{top}
context.spa-libs = {{ audio.convert.* = audioconvert/libspa-audioconvert }}
context.modules = [
{{ name = libpipewire-module-protocol-native }}
{{ name = libpipewire-module-client-node }}
{{ name = libpipewire-module-adapter }}
{{ name = libpipewire-module-filter-chain flags = [ {flags} ]
  args = {{ {layout}
    filter.graph = {{
      nodes = [
        {{ type = ladspa name = velour plugin = velour label = {label} control = {{ {control} }} }}
        {nodes} ]
      links = [ {wires} ]
      inputs = [ {inputs} ]
      outputs = [ {outputs} ] }}
    capture.props = {{ node.name = velour media.class = Audio/Sink {sink} }}
    playback.props = {{ node.name = velour.output node.passive = true {output} }} }} }}
{later}
]
"""


def builtin(label, rest=""):
    return f"type = builtin label = {label} {rest}"


def convolver(filename, rest=""):
    return builtin("convolver", f'config = {{ filename = "{filename}" {rest} }}')


def two(left, right):
    return f"{{ name = l {left} }}\n{{ name = r {right or left} }}"


def before(left, right=None, ports=("In", "Out"), wired="lr", **rest):
    """A node on each channel, ahead of Velour."""
    return config(two(left, right), [(f"{c}:{ports[1]}", f"velour:in_{c}") for c in wired],
                  inputs=f'"l:{ports[0]}" "r:{ports[0]}"', **rest)


def after(left, right=None, wired="lr", **rest):
    return config(two(left, right), [(f"velour:out_{c}", f"{c}:In") for c in wired],
                  outputs='"l:Out" "r:Out"', **rest)


def second(node, flags="", capture="node.passive = true", playback="media.class = Audio/Source"):
    """Velour, and then another filter: by default, one for the microphone."""
    return config(later=f"""{{ name = libpipewire-module-filter-chain flags = [ {flags} ] args = {{
        filter.graph = {{ nodes = [ {{ name = other {node} }} ] }}
        capture.props = {{ {capture} }} playback.props = {{ {playback} }} }} }}""")


def crossover(wired):
    bands = {"ll": "lowpass", "lr": "lowpass", "hl": "highpass", "hr": "highpass"}
    nodes = [f"{{ name = {name} {builtin(f'bq_{kind}')} control = {{ Freq = 60 Q = 0.7 }} }}"
             for name, kind in bands.items()]
    return config("\n".join(nodes), [(f"velour:out_{name[1]}", f"{name}:In") for name in wired],
                  outputs='"hl:Out" "hr:Out" "ll:Out" "lr:Out"', layout="", sink=STEREO,
                  output="audio.position = [ FL FR RL RR ]")


def ducker(nodes="", links=(), side='"velour:side_l" "velour:side_r"'):
    return config(nodes, links, f"{PAIR_IN} {side}", label="velour_sidechain", layout="",
                  sink="audio.position = [ FL FR RL RR ]", output=STEREO)


def without(text, link):
    return "\n".join(line for line in text.splitlines() if not re.search(link, line))


PEAK = builtin("bq_peaking", "control = { Freq = 1000 Q = 1 Gain = -3 }")
FLAT = builtin("bq_peaking", "control = { Freq = 1000 Q = 1 }")
HIGHPASS = builtin("bq_highpass", "control = { Freq = 12000 Q = 0.7 }")
AMP = "type = ladspa plugin = amp label = amp_mono"
MISSING = "type = ladspa plugin = not_installed label = x"
MIXER = ("In 1", "Out")
EIGHT = ["l", "r", *"345678"]

GOOD = {
    "nofail": config(flags="nofail"),
    "target": config(output="target.object = phones node.dont-fallback = true"),
    "own rate and quantum": config(layout=f"{STEREO} audio.rate = 44100 node.latency = 64/48000"),
    "no positions": config(layout=""),
    "pro audio": config(layout="audio.position = [ AUX0 AUX1 ]"),
    "mono on purpose": config(inputs='"velour:in_l"', outputs='"velour:out_l"',
                              layout="audio.position = [ MONO ]"),
    "7.1": config(inputs=" ".join(f"in_{c}" for c in EIGHT), label="velour_surround",
                  outputs=" ".join(f"out_{c}" for c in EIGHT),
                  layout="audio.position = [ FL FR FC LFE RL RR SL SR ]"),
    "dropped on purpose": config(inputs=f"{PAIR_IN} null", outputs=f"{PAIR_OUT} null",
                                 layout="audio.position = [ FL FR LFE ]"),
    "300 bands": config("\n".join(f"{{ name = n{i} {FLAT} }}" for i in range(300)),
                        [(f"n{i}:Out", f"n{i + 1}:In" if i < 299 else "velour:in_l")
                         for i in range(300)], inputs='"n0:In" "velour:in_r"'),
    "swapped": config(outputs='"velour:out_r" "velour:out_l"'),
    "quiet": config(control="suppress.delta = 1 suppress.mix = 0 input.gain = -24"),
    "long delay": after(PEAK, builtin(
        "delay", 'config = { max-delay = 20 } control = { "Delay (s)" = 15 }')),
    "late impulse": before(convolver("late.wav")),
    "dirac": before(convolver("/dirac")),
    "high-pass": before(HIGHPASS),
    "80 dB down": before(builtin("mixer", 'control = { "Gain 1" = 0.0001 }'), ports=MIXER),
    "crossover": crossover(["ll", "lr", "hl", "hr"]),
    "sidechain": ducker(),
    "filtered sidechain": ducker(two(HIGHPASS, None), side='"l:In" "r:In"',
                                 links=[("l:Out", "velour:side_l"), ("r:Out", "velour:side_r")]),
    "ladspa": before(AMP + " control = { Gain = 0.5 }", AMP + " control = { 0 = 0.5 }",
                     ("Input", "Output")),
    "microphone": second(HIGHPASS),
    "gated microphone": second(builtin("mixer", 'control = { "Gain 1" = 0 }')),
    "second sink": second(PEAK, capture=f"media.class = Audio/Sink {STEREO}", playback=STEREO),
    "optional module": config(later="{ name = libpipewire-module-absent flags = [ ifexists ] }"),
}

# The config, a text on the line to be named, and a pattern for the cause.
BAD = {
    "missing impulse": (before(convolver("late.wav"), convolver("none.wav")), "none.wav",
                        "none.wav"),
    "missing impulse, nofail": (after(convolver("none.wav"), flags="nofail"), "none.wav",
                                "No such file"),
    "impulse is text": (before(convolver("bus.conf")), None, "PipeWire cannot start"),
    "impulse is silent": (before(convolver("late.wav"), convolver("zero.wav")), "outputs",
                          "output FR .* stays silent"),
    "missing plugin, nofail": (before(MISSING, flags="nofail"), "not_installed",
                               "failed to load plugin 'not_installed'"),
    "missing plugin, ifexists": (before(MISSING, flags="ifexists"), "not_installed", "failed to"),
    "missing label": (before(builtin("bq_peeking")), "bq_peeking", "label bq_peeking"),
    "missing port": (before(PEAK, ports=("In", "Output")), "l:Output", "port l:Output"),
    "missing input port": (before(PEAK, ports=("Input", "Out")), "l:Input", "l:Input not found"),
    "missing link before": (before(PEAK, wired="l", control="room.enabled = 1 room.mix = 100"),
                            "outputs", "output FR .* stays silent"),
    "missing link after": (after(PEAK, wired="r"), "outputs", "output FL .* stays silent"),
    "missing link in a crossover": (crossover(["ll", "hl", "hr"]), "outputs", "output RR"),
    "links in a circle": (config(two(PEAK, None), [("l:Out", "r:In"), ("r:Out", "l:In")],
                                 outputs='"velour:out_l" "l:Out"'), None, "."),
    "left on both sides": (config(two(PEAK, None), [("velour:out_l", f"{c}:In") for c in "lr"],
                                  outputs='"l:Out" "r:Out"', control="room.enabled = 1"),
                           "inputs", "input FR .* reaches no output"),
    "one input": (config(inputs='"velour:in_l"', layout=""), "outputs", "stays silent"),
    "one output": (config(outputs='"velour:out_l"', layout=""), "inputs", "reaches no output"),
    "mono by accident": (config(inputs='"velour:in_l"', outputs='"velour:out_l"', layout=""),
                         "filter.graph", "stereo is lost"),
    "null output": (config(outputs='"velour:out_l" null'), "inputs", "input FR"),
    "null input": (config(inputs='null "velour:in_r"'), "outputs", "output FL"),
    "all null": (config(outputs="null null"), "args", "every output is null"),
    "output without a port": (config(layout="", sink=STEREO,
                                     output="audio.position = [ FL FR FC ]"), None, "output FC"),
    "gain of 0": (before(builtin("mixer", 'control = { "Gain 1" = 0 }'), ports=MIXER), "outputs",
                  "stays silent"),
    "output is a sink": (config(output="media.class = Audio/Sink"), None, "."),
    "builtin's control": (before(builtin("mixer", 'control = { "Gian 1" = 1 }'), ports=MIXER),
                          "Gian", 'no control "Gian 1"; the nearest is "Gain 1"'),
    "ladspa's control": (before(AMP + " control = { Volume = 1 }", ports=("Input", "Output")),
                         "Volume", 'amp_mono has no control "Volume"; it has "Gain"'),
    "later plugin": (second(MISSING), "not_installed", "failed to load plugin"),
    "later plugin, nofail": (second(MISSING, "nofail"), "not_installed", "failed to load plugin"),
    "later impulse": (second(convolver("none.wav")), "none.wav", "none.wav"),
    "later control": (second(builtin("delay", "config = { } control = { Delay = 1 }")), "Delay",
                      r'"Delay \(s\)"'),
    "later module": (config(later="{ name = libpipewire-module-lopback }"), "lopback", "no module"),
    "later object": (config(top="context.objects = [ { factory = spa-node-factory } ]"), "factory",
                     "libpipewire-module-spa-node-factory"),
}


def write_impulse(path, seconds, tap):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 48000, 0, "NONE", ""))
        file.writeframes(bytes(2 * 48000 * seconds) + struct.pack("<h", tap) + bytes(200))


@pytest.fixture
def check(sandbox):
    """Checks a config, and gives the first line of the answer."""
    write_impulse(sandbox.dir / "late.wav", 4, 30000)
    write_impulse(sandbox.dir / "zero.wav", 0, 0)

    def run(text, code, env=None):
        sandbox.write("mine.conf", text)
        return Ctl(sandbox)("check", "mine.conf", code=code, env=env).splitlines()[0]

    return run


def assert_refused(check, text, on_line, cause):
    line, said = re.fullmatch(r"mine\.conf:(\d+): (.*)", check(text, 1)).groups()
    assert re.search(cause, said), said
    assert not on_line or on_line in text.splitlines()[int(line) - 1], said


@pytest.mark.parametrize("name", ["filter-chain", "example-eq", "example-ducking",
                                  "drop-in-filter-chain",
                                  pytest.param("native", marks=needs_native),
                                  pytest.param("drop-in-native", marks=needs_native)])
def test_a_shipped_config_passes(check, name):
    assert "no faults" in check(shipped(name), 0)


@pytest.mark.parametrize("name", GOOD)
def test_a_config_that_plays_passes(check, name):
    assert "no faults" in check(GOOD[name], 0)


@pytest.mark.parametrize("name", BAD)
def test_a_config_that_loses_sound_is_refused_with_its_line(check, name):
    assert_refused(check, *BAD[name])


@pytest.mark.parametrize("name", ["example-eq", "example-ducking"])
def test_each_link_that_carries_sound_is_missed(check, name):
    links = [line for line in shipped(name).splitlines() if "output =" in line]
    assert len(links) >= 4
    for link in links:
        check(without(shipped(name), re.escape(link)), 0 if ":side_" in link else 1)


@needs_native
def test_quiet_settings_of_the_native_node_pass(check):
    assert "no faults" in check(shipped("native", {"suppress.mix": 0, "suppress.delta": 1}), 0)


@needs_1_4
def test_an_equaliser_needs_its_file(sandbox, check):
    text = before(builtin("param_eq", 'config = { filename = "eq.txt" }'), ports=("In 1", "Out 1"))
    assert_refused(check, text, "eq.txt", "eq.txt")
    sandbox.write("eq.txt", "Preamp: -6 dB\nFilter 1: ON PK Fc 100 Hz Gain 3 dB Q 1\n")
    assert "no faults" in check(text, 0)


@needs_1_4
def test_an_unstable_filter_is_refused(check):
    raw = builtin("bq_raw", "config = { coefficients = [ "
                            "{ rate = 48000 b0 = 1 b1 = 0 b2 = 0 a0 = 1 a1 = -3 a2 = 1 } ] }")
    for text in (before(PEAK, raw), after(PEAK, raw)):
        assert_refused(check, text, "outputs", "output FR .* unstable")


@pytest.mark.parametrize("engine", ["filter-chain", pytest.param("native", marks=needs_native)])
def test_nothing_of_the_desktop_is_touched(sandbox, check, engine):
    remote, made = sandbox.runtime / "pipewire-0", sandbox.dir / "made"
    text = shipped(engine).replace("args = {", f'args = {{ remote.name = "{remote}"')
    text = text[:text.rindex("]")] + f"""
        {{ name = libpipewire-module-pipe-tunnel
           args = {{ tunnel.mode = sink pipe.filename = "{made}" }} }} ]
        context.exec = [ {{ path = touch args = "{made}" }} ]"""
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(str(remote))
        server.listen()
        files = set(sandbox.dir.rglob("*")) | {sandbox.dir / "mine.conf"}
        assert "no faults" in check(text, 0, env={"PIPEWIRE_REMOTE": str(remote)})
        assert not select.select([server], [], [], 0)[0]
    assert set(sandbox.dir.rglob("*")) == files
    assert not sandbox.pids("velourctl")


def start_stuck_check(sandbox):
    """A check, and its trial, which waits for ever to open an impulse."""
    os.mkfifo(sandbox.dir / "pipe.wav")
    file = sandbox.write("mine.conf", before(convolver("pipe.wav")))
    process = Ctl(sandbox).spawn("check", file)
    trial, = wait_for(lambda: set(sandbox.pids("velourctl")) - {process.pid}, "the trial")
    return process, trial


def test_a_check_that_is_killed_leaves_nothing(sandbox):
    process, trial = start_stuck_check(sandbox)
    process.kill()
    wait_for(lambda: has_ended(trial), "the trial to end", timeout=5)
    assert [path.name for path in sandbox.runtime.iterdir() if path.name != "dbus-1"] == ["bus"]


def test_a_trial_that_dies_is_a_refusal(sandbox):
    process, trial = start_stuck_check(sandbox)
    Ctl(sandbox).kill(trial)
    assert process.wait() == 1
    assert "mine.conf:7: PipeWire crashes" in sandbox.log(process)


def test_a_stalled_machine_refuses_nothing(sandbox):
    file = sandbox.write("mine.conf", GOOD["long delay"])
    process = sandbox.spawn(BUILD / "ctl/velourctl", "check", file)
    while process.poll() is None:
        os.killpg(process.pid, signal.SIGSTOP)
        time.sleep(0.15)
        os.killpg(process.pid, signal.SIGCONT)
        time.sleep(0.01)
    assert process.returncode == 0, sandbox.log(process)

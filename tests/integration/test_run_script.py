"""scripts/run, as a newcomer meets it."""

import os
import re
import signal

import numpy as np
import pytest
import soundfile

from harness import BUILD, TOP, Recorder, play, wait_for
from harness.engines import ALL_EFFECTS
from harness.signals import noise, sine, tone_db
from measure.plugin import process

RUN = TOP / "scripts/run"
START_SECONDS = 120


def start_on_desktop(pipewire):
    # A test run started in the background or under nohup would pass on the signals it ignores.
    script = pipewire.spawn("env", "--default-signal=INT,HUP", RUN)
    wait_for(lambda: "Ctrl-C" in pipewire.log(script) or script.poll() is not None,
             "scripts/run to start", START_SECONDS)
    assert script.poll() is None
    return script


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGHUP], ids=["ctrl-c", "hang-up"])
def test_the_desktop_plays_through_velour_and_is_then_as_before(pipewire, ending):
    pipewire.add_sink("headphones")
    pipewire.pick_sink("headphones")
    wait_for(lambda: pipewire.default_sink() == "headphones", "the user's choice")
    pipewire.set_volume("headphones", 0.5)
    plain_db = -40 + 60 * np.log10(0.5)
    recorder = Recorder(pipewire, "headphones")

    def boost_is(db):
        return abs(tone_db(recorder.take(0.25), 20) - plain_db - db) < 0.3

    script = start_on_desktop(pipewire)
    play(pipewire, sine(20, 60, dbfs=-40))
    wait_for(lambda: boost_is(5), "the default bass boost")

    os.killpg(script.pid, ending)
    assert script.wait(20) == 0
    assert pipewire.default_sink(configured=True) == "headphones"
    wait_for(lambda: pipewire.default_sink() == "headphones", "the default device")
    wait_for(lambda: boost_is(0), "the plain sound")
    assert (pipewire.volume("headphones"), pipewire.muted("headphones")) == (0.5, False)
    assert not pipewire.graph().velour_sinks()
    wait_for(lambda: not pipewire.pids("velourd") + pipewire.pids("sleep"), "its processes to end")


def test_a_velour_that_was_already_up_stays_up(pipewire):
    pipewire.run(BUILD / "ctl/velourctl", "up")
    assert "already up" in pipewire.run(RUN, timeout=START_SECONDS).stdout
    assert pipewire.graph().velour_sinks()


def test_with_no_sound_server_the_demo_shows_all_four_effects(sandbox):
    text = sandbox.run(RUN, timeout=START_SECONDS).stdout
    cut, hz, bass, room, narrow, wide = map(float, re.search(
        r"cut is (\S+) dB, near (\S+) Hz\nBass +(\S+).*\n"
        r"Room.* for (\S+) s.*\nChorus.* from (\S+) dB to (\S+)", text).groups())
    assert cut > 2 and 2700 < hz < 3300 and bass > 3 and room > 0.1 and wide > narrow
    assert soundfile.info(sandbox.dir / "after.wav").frames == 7 * 48000


@pytest.mark.bits
def test_the_demo_plays_a_named_file_and_leaves_the_desktop_alone(pipewire):
    soundfile.write(pipewire.dir / "my clip.wav", noise(0.5, channels=1), 48000, subtype="FLOAT")
    recorder = Recorder(pipewire)
    pipewire.run(RUN, "--demo", "my clip.wav", timeout=START_SECONDS)
    assert not recorder.stop().any()

    before, after = (soundfile.read(pipewire.dir / f"{name}.wav", dtype="float32")[0]
                     for name in ("before", "after"))
    assert np.array_equal(before[:24000], noise(0.5, channels=1).repeat(2, axis=1))
    # The sum of the channels doesn't depend on where the chorus happened to start.
    error = (after - process(before, ALL_EFFECTS, aligned=True)).sum(axis=1)
    assert np.std(error) < 0.01 * np.std(after)


@pytest.mark.parametrize("name, cause", [
    ("missing.wav", "no such file"), ("notes.txt", "as audio"), ("silent.wav", "no sound"),
    ("before.wav", "would overwrite"),
])
def test_the_demo_refuses_a_bad_file_and_writes_nothing(sandbox, name, cause):
    sandbox.write("notes.txt", "not audio")
    soundfile.write(sandbox.dir / "silent.wav", np.zeros((100, 2)), 48000)
    soundfile.write(sandbox.dir / "before.wav", noise(0.1), 48000)
    kept = (sandbox.dir / "before.wav").read_bytes()
    result = sandbox.run(RUN, "--demo", name, check=False, timeout=START_SECONDS)
    assert result.returncode == 1 and cause in result.stderr and "Traceback" not in result.stderr
    assert (sandbox.dir / "before.wav").read_bytes() == kept
    assert not (sandbox.dir / "after.wav").exists()


def test_no_sound_server_is_installed_beside_a_running_one(pipewire):
    """Every package counts as missing, and the package manager only says what it was asked."""
    result = pipewire.run("bash", "-c", f"""
        source {str(TOP / 'scripts/lib/common.sh')!r}
        package_manager() {{ echo apt-get; }}
        is_installed() {{ false; }}
        install_with() {{ echo "asked: $*"; }}
        install_packages build demo pipewire wireplumber shim pulseaudio test offline""")
    said, asked = (line.split()[2:] for line in result.stdout.splitlines())
    assert "meson" in asked and said[1:] == asked
    assert not {"pulseaudio", "wireplumber", "pipewire", "pipewire-pulse"} & set(asked)
    assert "Not installing wireplumber" in result.stderr

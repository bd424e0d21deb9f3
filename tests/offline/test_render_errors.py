"""velour-render's refusals: one clear line, and no file changed or left behind."""

import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest

from rendering import RENDER, attempt, noise, run, write

USAGE, FAILED = 1, 3


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def assert_refused(arguments, status, cause, **options):
    before = files()
    result = attempt(*arguments, **options)
    # The MP3 decoder prints lines of its own.
    assert cause in result.stderr.splitlines()[-1]
    assert result.stderr.count("velour-render: ") == 1 and result.returncode == status
    assert files() == before


@pytest.fixture(autouse=True)
def earlier_files(home):
    write("in.wav", noise())
    Path("out.wav").write_text("an earlier render")


@pytest.mark.parametrize("line, status, cause", [
    ("in.wav", USAGE, "name an input and an output"),
    ("in.wav out.wav more.wav", USAGE, "one file too many"),
    ("in.wav out.wav --loud", USAGE, "unknown option --loud"),
    ("in.wav out.wav --preset", USAGE, "--preset needs a value"),
    ("in.wav out.wav --preset hal", USAGE, "the nearest is hall"),
    ("in.wav out.wav --preset ../x", USAGE, "it is a path"),
    ("in.wav out.wav --set bass.gain", USAGE, "KEY=VALUE"),
    ("in.wav out.wav --set bas.gain=1", USAGE, "the nearest is bass.gain"),
    ("in.wav out.wav --set bass.gain=99", USAGE, "0 to 20 dB"),
    ("in.wav out.wav --format 8", USAGE, "24, 16 or float"),
    ("in.wav out.flac --format float", USAGE, "cannot have --format float"),
    ("in.wav out.txt", USAGE, "must end in .wav"),
    ("--plot out.wav in.wav", USAGE, "must end in .svg"),
    ("in.wav in.wav", USAGE, "both the input and the output"),
    ("in.wav ./in.wav", USAGE, "both the input and the output"),
    ("in.wav out.wav --sidechain out.wav", USAGE, "both the sidechain and the output"),
    ("absent.wav out.wav", FAILED, "absent.wav: No such file"),
    (". out.wav", FAILED, "Is a directory"),
    ("out.wav new.wav", FAILED, "cannot read out.wav as audio"),
    ("in.wav out.wav --sidechain absent.wav", FAILED, "absent.wav: No such file"),
    ("in.wav absent/out.wav", FAILED, "cannot write absent/out.wav"),
    ("in.wav out.wav --plot absent/a.svg", FAILED, "cannot write absent/a.svg"),
])
def test_a_bad_command_is_refused(line, status, cause):
    assert_refused(line.split(), status, cause)


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_a_link_to_the_input_is_no_output(link):
    link("in.wav", "link.wav")
    assert_refused(["in.wav", "link.wav"], USAGE, "both the input and the output")


def test_rates_that_cannot_be_used_are_named():
    write("slow.wav", noise(), 4000)
    write("cd.wav", noise(), 44100)
    assert_refused(["slow.wav", "out.wav"], FAILED, "from 8000 to 384000 Hz")
    assert_refused(["in.wav", "out.wav", "--sidechain", "cd.wav"], FAILED, "44100 Hz")
    assert_refused(["cd.wav", "out.opus"], FAILED, "48000")


@pytest.mark.parametrize("suffix", ["wav", "aiff", "flac", "ogg", "opus", "mp3"])
def test_a_file_that_is_cut_short_is_refused(suffix):
    source = Path("song." + suffix)
    run(write("long.wav", noise(5)), source)
    os.truncate(source, source.stat().st_size * 2 // 3)
    assert_refused([source, "out.wav", "--plot", "a.svg"], FAILED, f"{source} is damaged")


@pytest.mark.parametrize("suffix", ["flac", "ogg", "opus", "mp3"])
def test_a_file_with_a_hole_is_refused(suffix):
    source = Path("song." + suffix)
    run(write("long.wav", noise(5)), source)
    with source.open("r+b") as file:
        file.seek(source.stat().st_size // 2)
        file.write(bytes(3000))
    assert_refused([source, "out.wav"], FAILED, f"{source} is damaged")


@pytest.mark.parametrize("suffix", [".ogg", ".opus"])
def test_ogg_files_that_were_joined_are_not_half_read(suffix):
    for name in "ab":
        run(write("long.wav", noise(3)), name + suffix)
    Path("both.ogg").write_bytes(b"".join(Path(name + suffix).read_bytes() for name in "ab"))
    assert_refused(["both.ogg", "out.wav"], FAILED, "both.ogg holds several streams")


def test_an_mp3_with_no_index_is_read_whole_or_refused():
    """libsndfile guesses such a file's length from its first frame, and stops there."""
    fading = noise(10)
    fading[20000:] = 0
    encode = ["ffmpeg", "-v", "error", "-i", write("fading.wav", fading), "-write_xing", "0"]
    subprocess.run([*encode, "constant.mp3"], check=True)
    subprocess.run([*encode, "-q:a", "2", "variable.mp3"], check=True)
    run("constant.mp3", "whole.wav")
    assert_refused(["variable.mp3", "out.wav"], FAILED, "does not state its length")


@pytest.mark.parametrize("suffix", ["wav", "flac", "ogg", "mp3"])
@pytest.mark.parametrize("share", [0.5, 0.999])
def test_a_full_disk_leaves_nothing(suffix, share):
    run("in.wav", "old." + suffix)
    limit = int(os.path.getsize("old." + suffix) * share)
    assert_refused(["in.wav", "old." + suffix], FAILED, "cannot write old.", preexec_fn=lambda:
                   resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_leaves_nothing(number):
    before = files()
    child = subprocess.Popen([RENDER, "/dev/stdin", "out.wav", "--plot", "a.svg"],
                             stdin=subprocess.PIPE,
                             preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))
    child.stdin.write(Path("in.wav").read_bytes()[:200000])
    child.stdin.flush()
    while len(os.listdir()) < len(before) + 2:
        assert child.poll() is None
        time.sleep(0.01)
    child.send_signal(number)
    child.stdin.close()
    assert child.wait() == -number and files() == before

"""velour-render's refusals: one clear line, and no file changed or left behind."""

import os
import pty
import resource
import signal
import struct
import subprocess
import time
from pathlib import Path

import pytest

from rendering import RENDER, attempt, encode, ffmpeg, noise, run, write

USAGE, FAILED = 1, 3


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def assert_refused(arguments, status, cause, **options):
    before = files()
    result = attempt(*arguments, **options)
    assert cause in result.stderr and result.stderr.startswith("velour-render: ")
    assert result.stderr.count("\n") == 1 and result.returncode == status
    assert files() == before


@pytest.fixture(autouse=True)
def earlier_files(home):
    write("in.wav", noise())
    run("in.wav", "out.wav")
    Path("text.wav").write_text("no audio")


@pytest.mark.parametrize("line, status, cause", [
    ("in.wav", USAGE, "name an input and an output"),
    ("in.wav out.wav more.wav", USAGE, "one file too many"),
    ("in.wav out.wav --loud", USAGE, "unknown option --loud"),
    ("in.wav out.wav --preset", USAGE, "--preset needs a value"),
    ("in.wav out.wav --preset hal", USAGE, "the nearest is hall"),
    ("in.wav out.wav --preset ../x", USAGE, "cannot read"),
    ("in.wav out.wav --set bass.gain", USAGE, "KEY=VALUE"),
    ("in.wav out.wav --set bas.gain=1", USAGE, "the nearest is bass.gain"),
    ("in.wav out.wav --set bass.gain=99", USAGE, "0 to 20 dB"),
    ("in.wav out.wav --format 8", USAGE, "24, 16 or float"),
    ("in.wav out.flac --format float", USAGE, "cannot have --format float"),
    ("in.wav out.txt", USAGE, "must end in .wav"),
    ("--plot out.wav in.wav", USAGE, "must end in .svg"),
    ("in.wav in.wav", USAGE, "both the input and the output"),
    ("in.wav in.wav --force", USAGE, "both the input and the output"),
    ("in.wav text.wav --learn", USAGE, "text.wav exists, and velour-render did not write it"),
    ("in.wav ./in.wav", USAGE, "both the input and the output"),
    ("in.wav out.wav --sidechain out.wav", USAGE, "both the sidechain and the output"),
    ("- out.wav --sidechain -", USAGE, "both the input and the sidechain"),
    ("absent.wav out.wav", FAILED, "absent.wav: No such file"),
    (". out.wav", FAILED, "Is a directory"),
    ("text.wav new.wav", FAILED, "cannot read text.wav as audio"),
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


@pytest.mark.parametrize("suffix", ["wav", "flac", "aiff", "caf", "ogg", "opus", "mp3", "svg"])
def test_only_an_empty_file_or_a_render_is_replaced_without_force(suffix):
    target = Path("old." + suffix)
    command = ["in.wav", *["--plot"] * (suffix == "svg"), target]
    target.write_text("somebody's work")
    assert_refused(command, USAGE, "or add --force")
    run(*command, "--force")
    first = target.read_bytes()
    run(*command, "--preset=hall")
    assert b"somebody" not in first and target.read_bytes() != first
    with target.open("r+b") as edited:
        edited.write(b"edit")
    assert_refused(command, USAGE, "has changed since")
    target.write_bytes(b"")
    run(*command)


@pytest.mark.parametrize("original", ["a.flac", "z.flac"])
def test_a_glob_loses_no_original_not_even_one_with_the_tags_of_a_render(original):
    encode("source.flac", noise())
    run("source.flac", "render.flac")
    ffmpeg("-i", "source.flac", "-i", "render.flac", "-map", 0, "-map_metadata", 1, original)
    Path("source.flac").unlink()
    before = Path(original).read_bytes()
    result = attempt(*sorted(Path().glob("*.flac")))
    assert Path(original).read_bytes() == before
    assert result.returncode == (USAGE if original == "z.flac" else 0)


def test_a_link_is_judged_by_the_file_behind_it():
    os.symlink("text.wav", "link.wav")
    assert_refused(["in.wav", "link.wav"], USAGE, "did not write it")


def test_a_file_that_appears_during_the_work_is_kept():
    count = len(os.listdir())
    child = subprocess.Popen([RENDER, "-", "new.wav"], stdin=subprocess.PIPE)
    audio = Path("in.wav").read_bytes()
    child.stdin.write(audio[:200000])
    child.stdin.flush()
    while len(os.listdir()) == count:
        assert child.poll() is None
        time.sleep(0.01)
    Path("new.wav").write_text("somebody's work")
    child.communicate(audio[200000:])
    assert child.returncode == FAILED and Path("new.wav").read_text() == "somebody's work"


def test_a_dash_is_checked_as_the_file_that_it_stands_for():
    with open("in.wav") as source:
        assert_refused(["-", "in.wav"], USAGE, "both the input and the output", stdin=source)
    with open("in.wav", "a") as target:
        assert subprocess.run([RENDER, "in.wav", "-"], stdout=target).returncode == USAGE
    assert_refused(["-", "out.wav"], FAILED, "standard input as audio: it is empty", input="")


def test_a_terminal_neither_gives_nor_gets_audio():
    ours, theirs = pty.openpty()
    assert_refused(["-", "out.wav"], FAILED, "it is a terminal", stdin=theirs)
    assert subprocess.run([RENDER, "in.wav", "-"], stdout=theirs, timeout=20).returncode == USAGE
    os.close(ours), os.close(theirs)


def test_limits_are_named():
    assert_refused([write("slow.wav", noise(), 4000), "out.wav"], FAILED, "from 8000 to 384000 Hz")
    assert_refused([write("six.wav", noise(0.1, 6)), "out.mp3"], FAILED, "cannot have 6 channels")
    assert_refused([write("ten.wav", noise(0.1, 10)), "out.flac"], FAILED, "cannot have 10")
    assert_refused([write("many.wav", noise(0.1, 65)), "out.wav"], FAILED, "the limit is 64")


def test_too_much_for_aiff_is_refused_before_the_work():
    flac = bytearray(encode("long.flac", noise()))
    struct.pack_into(">I", flac, 22, 10 ** 9)
    Path("long.flac").write_bytes(flac)
    assert_refused(["long.flac", "out.aiff"], FAILED, "limit of 4 GB")


def test_a_silent_film_is_refused():
    ffmpeg("-f", "lavfi", "-i", "testsrc=d=0.2:s=32x32", "-c:v", "mpeg4", "film.mp4")
    assert_refused(["film.mp4", "out.wav"], FAILED, "it has no sound")


def test_a_playlist_opens_no_other_file():
    Path("list.wav").write_text("ffconcat version 1.0\nfile in.wav\n")
    assert_refused(["list.wav", "out.wav"], FAILED, "cannot read list.wav as audio")


def assert_damaged(data, suffix, cause="is damaged"):
    """As a file, and through a pipe."""
    Path("song." + suffix).write_bytes(data)
    assert_refused(["song." + suffix, "out.wav", "--plot", "a.svg"], FAILED, cause)
    with subprocess.Popen(["cat", "song." + suffix], stdout=subprocess.PIPE) as cat:
        assert_refused(["-", "out.wav"], FAILED, cause, stdin=cat.stdout)


def song(suffix):
    index_first = ["-movflags", "faststart"] if suffix == "m4a" else []
    return encode("song." + suffix, noise(5), *index_first)


@pytest.mark.parametrize("suffix", [
    "wav", "w64", "aiff", "caf", "au", "flac", "wv", "ogg", "opus", "mp3", "m4a", "aac", "webm",
    "avi",
])
@pytest.mark.parametrize("share", [0.67, 0.98])
def test_a_file_that_is_cut_short_is_refused(suffix, share):
    data = song(suffix)
    assert_damaged(data[:int(len(data) * share)], suffix)


def test_an_m4a_file_that_has_lost_its_index_is_refused():
    assert_damaged(encode("song.m4a", noise(5))[:-2000], "m4a", "cannot read")


@pytest.mark.parametrize("suffix, mark", [
    ("ogg", b"OggS"), ("opus", b"OggS"), ("mp3", b"\xff\xfb\x94"), ("flac", b"\xff\xf8\x5a"),
])
def test_whole_frames_that_are_missing_are_noticed(suffix, mark):
    data = song(suffix)
    start = data.index(mark, len(data) // 3)
    assert_damaged(data[:start], suffix)
    assert_damaged(data[:start] + data[data.index(mark, start + 2000):], suffix)


@pytest.mark.parametrize("suffix", ["flac", "ogg", "opus", "mp3", "m4a", "aac", "webm"])
@pytest.mark.parametrize("share", [0.15, 0.5, 0.93])
def test_a_file_with_a_hole_is_refused(suffix, share):
    data = song(suffix)
    start = int(len(data) * share)
    assert_damaged(data[:start] + bytes(2000) + data[start + 2000:], suffix)


@pytest.mark.parametrize("filler", [b"\0", b"junk"])
@pytest.mark.parametrize("share", [0.5, 0.93])
def test_a_hole_is_noticed_in_an_mp3_with_no_index(filler, share):
    data = encode("song.mp3", noise(5), "-write_xing", 0)
    start = int(len(data) * share)
    assert_damaged(data[:start] + (filler * 2000)[:2000] + data[start + 2000:], "mp3")


@pytest.mark.parametrize("suffix", ["mp3", "ogg", "flac"])
def test_each_of_joined_files_must_be_whole(suffix):
    data = song(suffix)
    assert_damaged(data + data[:len(data) // 2], suffix)
    assert_damaged(data[:len(data) // 2] + data, suffix)


@pytest.mark.parametrize("first, second", [
    ("aiff", "aiff"), ("m4a", "m4a"), ("mp3", "m4a"), ("caf", "caf"), ("w64", "w64"),
    ("flac", "m4a"), ("wma", "wma"), ("wv", "wv"),
])
def test_joined_files_that_cannot_be_read_whole_are_refused(first, second):
    assert_damaged(song(first) + song(second), first, "velour-render: ")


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
    assert child.wait(20) == -number and files() == before
    child.stdin.close()


def test_a_reader_that_goes_away_leaves_nothing():
    before = files()
    child = subprocess.Popen([RENDER, "in.wav", "-", "--plot", "a.svg"], stdout=subprocess.PIPE)
    child.stdout.read(100)
    child.stdout.close()
    assert child.wait(20) == -signal.SIGPIPE and files() == before

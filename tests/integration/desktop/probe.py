"""Measures a tone at a device: where its level settles, and what it does on the way there."""

import contextlib

import numpy as np
import pytest

from harness import Recorder, wait_for
from harness.signals import FLOOR, RATE, tones

HZ = 1000  # Other tones are multiples of 100 Hz too, so that a window tells them apart.
DRY = -30  # the level of tone()
MARK_DB = -10  # Velour is set to this gain alone, so the level tells whether a tone went through.
WET = DRY + MARK_DB
BOOST_DB = 9  # the other mark of the `wet` fixture: more than a doubled tone, and under GAP_DB
SILENT = -150  # Levels under this are read as this.

WINDOW_SECONDS = 0.01
STEADY_SECONDS = 0.15
SETTLE_SECONDS = 8
WITHIN_DB = 0.3
# At a hand-over, Velour's last 2 ms may overlap the direct sound.
LOUDER_DB = 1
GAP_DB = 10
MAX_GAP_SECONDS = 0.25
# A busy machine drops a quantum now and then, with or without Velour.
XRUN_SECONDS = 0.045


def tone(hz=(HZ, HZ), dbfs=DRY, seconds=40, rate=RATE):
    """A sine for each channel, or the same on two."""
    return np.tile(tones([hz, hz] if np.isscalar(hz) else hz, 1, dbfs, rate), (seconds, 1))


def volume_db(volume):
    """The gain of a volume on the desktop's cubic scale."""
    return 60 * np.log10(volume)


HALF = volume_db(0.5)  # of the `half_volume` fixture


def levels(audio, hz, rate):
    """The tone's level in dBFS: a row for each window, and a column for each channel."""
    size = round(WINDOW_SECONDS * rate)
    windows = audio[:len(audio) // size * size].reshape(-1, size, audio.shape[1])
    turn = np.exp(-2j * np.pi * hz * np.arange(size) / rate)
    amplitude = np.abs(np.einsum("wfc,f->wc", windows, turn)) * 2 / size
    return np.maximum(20 * np.log10(amplitude + FLOOR), SILENT)


def frames_over(audio, level):
    return int((np.abs(audio) > 10 ** ((level + LOUDER_DB) / 20)).any(axis=1).sum())


def gap_seconds(missing):
    """The length of each run of true values."""
    edges = np.flatnonzero(np.diff(np.r_[0, missing, 0]))
    return [round(float(length) * WINDOW_SECONDS, 2) for length in edges[1::2] - edges[::2]]


def outline(heard):
    """The first channel's course in time, for a failure's message."""
    rounded = np.round(heard[:, 0])
    starts = np.flatnonzero(np.diff(np.r_[np.inf, rounded]))
    return ", ".join(f"{at * WINDOW_SECONDS:.2f} s: {rounded[at]:.0f}" for at in starts[:40])


class Probe:
    """A level is one number for all channels, or a list with one for each."""

    def __init__(self, recording, name):
        self.recording, self.name = recording, name

    @classmethod
    def on(cls, server, sink="speakers"):
        return cls(Recorder(server, sink), sink)

    def since(self, start, hz=HZ):
        return levels(self.recording.audio(start), hz, self.recording.rate)

    def listen(self, hz=HZ):
        return levels(self.recording.take(STEADY_SECONDS), hz, self.recording.rate)

    def expect(self, *choices, hz=HZ, timeout=SETTLE_SECONDS):
        """Waits until the tone is steady at one of these levels, and returns which."""
        heard = []

        def arrived():
            heard.append(self.listen(hz))
            return [level for level in choices if matches(heard[-1], level)]

        try:
            return wait_for(arrived, "a level", timeout)[0]
        except TimeoutError:
            last = [np.median(each, axis=0).round(1).tolist() for each in heard[-3:]]
        pytest.fail(f"{self.name}, {hz} Hz: expected {np.round(choices, 1).tolist()}, heard {last}"
                    f" and at last {outline(heard[-1])}")

    def assert_never_over(self, loudest, start, hz=HZ):
        heard = self.since(start, hz)
        excess = float((heard - np.asarray(loudest)).max(initial=0))
        assert excess < LOUDER_DB, (
            f"{excess:.1f} dB too loud at {self.name}, {hz} Hz: {outline(heard)}")

    @contextlib.contextmanager
    def guard(self, loudest, quietest=None, gaps=0, hz=HZ):
        """Throughout its block and a little longer, the tone is never over `loudest`.

        Nor is it missing, going by `quietest` if given, but for so many `gaps` of a hand-over.
        """
        start = self.recording.frames()
        yield
        self.recording.take(STEADY_SECONDS)
        self.assert_never_over(loudest, start, hz)
        if quietest is None:
            return
        heard = self.since(start, hz)
        course = f"{self.name}, {hz} Hz: {outline(heard)}"
        found = gap_seconds((heard < np.asarray(quietest) - GAP_DB).any(axis=1))
        assert sum(gap > XRUN_SECONDS for gap in found) <= gaps, f"gaps of {found} s at {course}"
        assert max(found, default=0) <= MAX_GAP_SECONDS, f"gaps of {found} s at {course}"
        assert sum(found) <= gaps * MAX_GAP_SECONDS + 2 * XRUN_SECONDS, f"{found} s at {course}"

    @contextlib.contextmanager
    def guard_link(self, loudest, is_smart, quantum):
        """A guard for a block in which WirePlumber links an app to this device.

        Unless the instance is a smart filter, that link is there before the router can replace it,
        and a cycle that starts in between plays one quantum dry.
        """
        start = self.recording.frames()
        with self.guard(loudest if is_smart else DRY):
            yield
        dry = frames_over(self.recording.audio(start), loudest)
        assert dry <= quantum, f"{dry} dry frames at {self.name}: {outline(self.since(start))}"

    def between(self, one, other, gaps=0, hz=HZ):
        """A guard for two levels, whichever is the louder."""
        return self.guard(np.maximum(one, other), np.minimum(one, other), gaps, hz)

    @contextlib.contextmanager
    def hand_over(self, before, after, hz=HZ):
        """Its block takes the tone from one level to another, with one gap at most."""
        with self.between(before, after, gaps=1, hz=hz):
            yield
            self.expect(after, hz=hz)

    def stays(self, level, hz=HZ):
        """The tone keeps this level throughout a block."""
        return self.guard(level, np.asarray(level) + GAP_DB - LOUDER_DB, hz=hz)


def matches(heard, level):
    """Another tone leaks a little into the measure, so silence is anything far under DRY."""
    level = np.asarray(level)
    return np.where(level <= SILENT, heard < DRY - 90, np.abs(heard - level) < WITHIN_DB).all()

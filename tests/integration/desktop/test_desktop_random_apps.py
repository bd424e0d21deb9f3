"""Seeded random sessions of apps that come, stop and go, on devices that nothing keeps awake.

VELOUR_TEST_DESKTOPS sets the number of seeds, and VELOUR_TEST_STEPS the length of each session.
"""

import os
import random
import signal
import time

import pytest
import soundfile

import software
from ctl.driver import has_ended
from harness import BUILD, Recording, play, wait_for
from harness.signals import RATE
from probe import DRY, SILENT, STEADY_SECONDS, Probe, matches, tone
from user import NOTICE_SECONDS, choose, send

SEEDS = int(os.environ.get("VELOUR_TEST_DESKTOPS", 2))
STEPS = int(os.environ.get("VELOUR_TEST_STEPS", 16))
DEVICES = ["desk", "phones"]
SUSPEND_SECONDS = 1
LINGER_SECONDS = 2.5  # more than a device takes to suspend, or the watchdog to act
SETTLE_SECONDS = 10
BELL_HZ = 11000
HZ = {"player": 1000, "game": 3000, "excluded": 5000, "call": 7000, "pinned": 9000}
PROPS = {"call": {"media.role": "Communication"}, "pinned": {"node.dont-reconnect": True}}


class Session:
    """Does things to a desktop, and knows which apps its user should then hear, and where."""

    def __init__(self, server, velour, wet, seed):
        self.server, self.velour, self.wet, self.random = server, velour, wet, random.Random(seed)
        self.probes = {}
        for name in DEVICES:
            server.add_sink(name, props={"session.suspend-timeout-seconds": SUSPEND_SECONDS})
            self.probes[name] = Probe(Recording(server, 2, RATE, server.output_file(name)), name)
        self.default = DEVICES[0]
        choose(server, self.default)
        soundfile.write(server.dir / "bell.wav", tone(BELL_HZ, seconds=1)[:RATE // 2], RATE)
        server.run("pactl", "upload-sample", server.dir / "bell.wav", "bell")
        self.apps, self.stopped, self.frozen = {}, set(), set()
        self.meter_process = None
        self.is_up = self.is_paused = False

    def choose(self, names):
        name = self.random.choice(sorted(names))
        print(" ", name)
        return name

    def start(self):
        name = self.choose(HZ.keys() - self.apps.keys())
        audio = tone(HZ[name], seconds=10 * STEPS)
        if name == "player":
            self.apps[name] = software.pulse_play(self.server, audio, name=name)
        elif name == "game":
            self.apps[name] = self.server.spawn(BUILD / "ctl/test-game", HZ[name], DRY)
            self.is_paused = False
        else:
            self.apps[name] = play(self.server, audio, name, props=PROPS.get(name),
                                   target="phones" if name == "pinned" else None)

    def end(self, name=None):
        name = name or self.choose(self.apps)
        self.apps.pop(name).kill()
        self.stopped.discard(name)
        wait_for(lambda: not self.server.graph().node(name), f"{name} to go")

    def rest(self):
        for name in sorted(self.apps):
            self.end(name)
        time.sleep(LINGER_SECONDS)

    def linger(self):
        time.sleep(LINGER_SECONDS)

    def stop(self):
        name = self.choose(self.playing() - {"player"})
        self.apps[name].send_signal(signal.SIGSTOP)
        self.stopped.add(name)
        time.sleep(NOTICE_SECONDS)

    def resume(self):
        name = self.choose(self.stopped)
        self.apps[name].send_signal(signal.SIGCONT)
        self.stopped.remove(name)

    def pause(self):
        self.apps["game"].send_signal(signal.SIGUSR1)
        self.is_paused = not self.is_paused

    def meter(self):
        if self.meter_process:
            self.meter_process.kill()
        serial = self.server.node(self.choose(self.playing()))["info"]["props"]["object.serial"]
        self.meter_process = self.server.spawn("parec", f"--monitor-stream={serial}",
                                               "--file-format=wav", os.devnull)

    def bell(self):
        probe = self.probes[self.default]
        start = probe.recording.frames()
        self.server.run("pactl", "play-sample", "bell")
        wait_for(lambda: probe.since(start, BELL_HZ).max(initial=SILENT) > min(DRY, self.wet) - 1,
                 "the bell")
        wait_for(lambda: not self.server.graph().node("pactl"), "the bell to end")

    def entry_of(self, device):
        """A mixer lists the device's instance too."""
        if self.is_up and self.random.random() < 0.5:
            print("  by its instance")
            return wait_for(lambda: self.server.graph().velour(device), "an instance")
        return device

    def pick(self):
        self.default = self.choose(DEVICES)
        self.server.pick_sink(self.entry_of(self.default))
        wait_for(lambda: self.server.default_sink() == self.default, "the default")

    def up(self):
        self.velour("up")
        self.velour("app", "exclude", "excluded")
        self.is_up = True

    def down(self):
        self.velour("down")
        self.is_up = False

    def reload(self):
        self.velour("reload")

    def switch(self):
        self.velour.switch_engine()

    def kill_filters(self):
        self.velour.kill_filters()

    def freeze_filters(self):
        self.frozen = self.velour.filter_pids()
        send(self.frozen, signal.SIGSTOP)

    def playing(self):
        return self.apps.keys() - self.stopped

    def next_step(self):
        """No server can move an app that is stopped, so there is no pick while one is."""
        self.frozen = {pid for pid in self.frozen if not has_ended(pid)}
        steps = ["rest", "linger"] + ["start"] * 5 * (len(self.apps) < len(HZ))
        # An old pipewire-pulse crashes if a cached sample is held up.
        steps += ["bell"] * (not self.frozen or self.server.version >= (0, 3, 71))
        steps += ["end"] * 2 * bool(self.apps) + ["meter"] * bool(self.playing())
        steps += ["stop"] * 2 * bool(self.playing() - {"player"})
        steps += ["pause"] * 3 * ("game" in self.playing())
        steps += ["resume"] * 2 if self.stopped else ["pick"] * 2
        if self.is_up:
            steps += ["down", "reload", "switch", "kill_filters", "freeze_filters"]
        elif self.velour:
            steps += ["up"] * 12
        return self.random.choice(steps)

    def due(self, name, device):
        if name not in self.playing() or device != ("phones" if name == "pinned" else self.default):
            return SILENT
        if name == "game" and self.is_paused:
            return SILENT
        return self.wet if self.is_up and name != "excluded" else DRY

    def settle(self):
        """Each app plays once, on its device, at its level. An idle device records nothing."""
        wrong = {}

        def settled():
            starts = {device: probe.recording.frames() for device, probe in self.probes.items()}
            time.sleep(2 * STEADY_SECONDS)
            wrong.clear()
            for device, start in starts.items():
                for name, hz in HZ.items():
                    heard, due = self.probes[device].since(start, hz), self.due(name, device)
                    if not matches(heard, due) or (len(heard) == 0 and due != SILENT):
                        wrong[name, device] = due, heard[-1:].round(1).tolist()
            return not wrong

        try:
            wait_for(settled, "the tones", timeout=SETTLE_SECONDS)
        except TimeoutError:
            print(self.server.run("pw-link", "-lI").stdout)
            print({link["id"]: link["info"]["state"] for link in self.server.graph().all("Link")})
            pytest.fail(f"due and heard: {wrong}")

    def run(self, step):
        print(step)  # pytest shows the steps if the test failed
        starts = {device: probe.recording.frames() for device, probe in self.probes.items()}
        getattr(self, step)()
        self.settle()
        for device, start in starts.items():
            for hz in HZ.values():
                self.probes[device].assert_never_over(max(DRY, self.wet), start, hz)


def run_session(session):
    for _ in range(STEPS):
        session.run(session.next_step())


@pytest.mark.parametrize("seed", range(SEEDS))
def test_every_app_is_heard_with_no_velour(pipewire, seed):
    run_session(Session(pipewire, None, DRY, seed))


@pytest.mark.parametrize("seed", range(SEEDS))
def test_every_app_is_heard_in_a_random_session(pipewire, velour, wet, seed):
    session = Session(pipewire, velour, wet, seed)
    run_session(session)
    session.run("down")

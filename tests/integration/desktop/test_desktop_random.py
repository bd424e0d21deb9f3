"""Seeded random sessions of commands, hot-plugs, picks and kills, held to the six rules.

VELOUR_TEST_DESKTOPS sets the number of seeds, and VELOUR_TEST_STEPS the length of each session.
"""

import contextlib
import os
import random

import pytest

from harness import play, wait_for
from probe import DRY, SILENT, Probe, matches, tone, volume_db
from user import press_mute, press_volume

SEEDS = int(os.environ.get("VELOUR_TEST_DESKTOPS", 3))
STEPS = int(os.environ.get("VELOUR_TEST_STEPS", 16))
PLUGGABLE = {"phones": ("stereo", 500), "dac": ("stereo", 2000), "cinema": ("5.1", 700)}
STEPS_FOR_EACH_APP = 8


class Session:
    """Does things to a desktop, and knows what its user should then hear."""

    def __init__(self, server, velour, wet, seed):
        self.wet = wet
        self.server, self.velour, self.random = server, velour, random.Random(seed)
        self.probes = {"speakers": Probe.on(server)}
        self.volumes = {"speakers": 1.0}
        self.device, self.picked = "speakers", None
        self.is_up = self.is_served = self.is_excluded = False
        self.is_on = True
        self.app = None

    def restart_app(self):
        if self.app:
            self.app.kill()
            wait_for(lambda: not self.server.graph().node("app"), "the app to go")
        self.app = play(self.server, tone(seconds=60))

    def plug(self):
        name = self.random.choice(sorted(PLUGGABLE))
        print(" ", name)
        if name in self.probes:
            self.probes.pop(name).recording.stop()
            self.server.remove_sink(name)
            return
        layout, priority = PLUGGABLE[name]
        self.server.add_sink(name, layout, priority=priority)
        self.probes[name] = Probe.on(self.server, name)
        # WirePlumber 0.4 gives a sink that comes back its last volume.
        if self.server.has_smart_filters or name not in self.volumes:
            self.volumes[name] = 1.0

    def pick(self):
        self.picked = self.random.choice(sorted(self.probes))
        print(" ", self.picked)
        self.server.pick_sink(self.picked)

    def volume(self):
        percent = self.random.choice([20, 35, 50, 100])
        print(" ", percent)
        press_volume(self.server, f"{percent}%", self.random.choice(["wpctl", "pactl"]))
        self.volumes[self.device] = percent / 100

    def muted(self):
        """Some upheaval under mute."""
        probe = self.probes[self.device]
        press_mute(self.server, True)
        probe.expect(SILENT)
        with probe.guard(SILENT):
            if self.velour:
                self.do(self.random.choice(self.upheavals()))
            probe.listen()
        press_mute(self.server, False)

    def up(self):
        self.velour("up")
        self.is_up = self.is_served = True

    def down(self):
        self.velour("down")
        self.is_up = self.is_served = False

    def reload(self):
        self.velour("reload")

    def switch(self):
        self.velour.switch_engine()

    def toggle(self):
        self.velour("toggle")
        self.is_on = not self.is_on

    def exclude(self):
        self.velour("app", "include" if self.is_excluded else "exclude", "app")
        self.is_excluded = not self.is_excluded

    def kill_filters(self):
        self.velour.kill_filters()

    def kill_service(self):
        self.velour.disable_service("dead")
        self.is_served = False

    def kill_router(self):
        self.velour.disable_service("router-dead")

    def upheavals(self):
        if self.is_served:
            return ["reload", "switch", "kill_filters", "kill_service", "kill_router", "down"]
        return ["up", "up", "down", "kill_filters"] if self.is_up else ["up"] * 6

    def next_step(self):
        steps = ["plug", "plug", "pick", "pick", "volume", "muted"]
        if self.velour:
            steps += self.upheavals() + ["toggle", "exclude"] * self.is_served
        return self.random.choice(steps)

    def do(self, step):
        print(step)  # pytest shows the steps if the test failed
        getattr(self, step)()

    def gains(self):
        """What Velour may do to the tone now."""
        if not self.is_up or not self.is_on:
            return [DRY]
        if not self.is_served:
            return [self.wet, DRY]
        return [DRY if self.is_excluded else self.wet]

    def due_device(self):
        """None if the user's pick is unplugged: WirePlumber's versions then differ."""
        if self.picked:
            return self.picked if self.picked in self.probes else None
        return "dac" if "dac" in self.probes else "speakers"

    def settle(self):
        """Rules 2 and 3: the tone plays once, on the right device, at the right level."""
        heard = {}

        def settled():
            starts = {name: probe.recording.frames() for name, probe in self.probes.items()}
            self.probes["speakers"].recording.take(0.2)
            heard.update({name: self.probes[name].since(at)[:, :2] for name, at in starts.items()})
            sounding = [name for name in starts if not matches(heard[name], SILENT)]
            if len(sounding) != 1 or self.due_device() not in (None, sounding[0]):
                return False
            self.device, = sounding
            return any(matches(heard[self.device], gain + volume_db(self.volumes[self.device]))
                       for gain in self.gains())

        try:
            wait_for(settled, "the tone", timeout=8)
        except TimeoutError:
            pytest.fail(f"expected {self.gains()} on {self.due_device()} at {self.volumes}, heard "
                        f"{ {name: each[-1].round(1).tolist() for name, each in heard.items()} }")

    def check_reports(self):
        """Rule 5."""
        flow = "idle" if self.is_excluded else "playing"
        self.velour.await_status(device=self.device, flow=flow, enabled=self.is_on)
        wait_for(lambda: self.velour.apps()["app"]["through"] != self.is_excluded,
                 "the list of apps to agree with the sound")

    def check_no_trace(self):
        """Rule 4."""
        assert self.server.default_sink(configured=True) == self.picked
        assert self.server.default_sink() == self.device
        for name in self.probes:
            assert self.server.volume(name) == pytest.approx(self.volumes[name], abs=0.005)

    def run(self, step):
        """Rule 1 holds throughout, and a hand-over leaves one short gap at most."""
        starts = {name: (probe, probe.recording.frames(), self.volumes[name])
                  for name, probe in self.probes.items()}
        level = volume_db(self.volumes[self.device])
        low, high = sorted((DRY, self.wet))
        with contextlib.ExitStack() as guards:
            if step in ("up", "down", "reload", "switch", "toggle", "exclude"):
                loudest = self.gains()[0] if step in ("reload", "switch") else high
                quietest = [low + level] * 2 + [SILENT] * 4 * (self.device == "cinema")
                guards.enter_context(self.probes[self.device].guard(loudest + level, quietest, 1))
            self.do(step)
            self.settle()
            if self.is_served and self.is_excluded:
                # It sounds right before a new instance has come, which relinks it once more.
                self.check_reports()
                self.settle()
        for name, (probe, start, volume) in starts.items():
            probe.assert_never_over(high + volume_db(max(volume, self.volumes[name])), start)
        if self.is_served:
            self.check_reports()
        elif not self.is_up:
            self.check_no_trace()


def run_session(session):
    for index in range(STEPS):
        if index % STEPS_FOR_EACH_APP == 0:
            session.run("restart_app")
        session.run(session.next_step())


def test_the_rules_hold_with_no_velour(pipewire):
    run_session(Session(pipewire, None, DRY, seed=0))


@pytest.mark.parametrize("seed", range(SEEDS))
def test_the_rules_hold_in_a_random_session(pipewire, velour, wet, seed):
    session = Session(pipewire, velour, wet, seed)
    run_session(session)
    session.run("down")

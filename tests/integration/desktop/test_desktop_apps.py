"""Apps get the effects however they name their device, and play on through every hand-over."""

import pytest
import soundfile

import software
from harness import BUILD, play, wait_for
from harness.signals import RATE
from probe import DRY, HALF, SILENT, WET, Probe, matches, tone
from user import choose, move

OTHER_HZ = 3000
UNMOVABLE = {"node.dont-reconnect": True}


def moved_app(server):
    process = play(server, tone())
    move(server, "app", "speakers")
    return process


# SDL3, OpenAL and Unity look up the default device, and then open it by name.
APPS = {
    "named": lambda server: play(server, tone(), target="speakers"),
    "named-unmovable": lambda server: play(server, tone(), target="speakers", props=UNMOVABLE),
    "pulse-named": lambda server: software.pulse_play(server, tone(), "--device=speakers"),
    "pulse-default": lambda server: software.pulse_play(server, tone(), "--device=@DEFAULT_SINK@"),
    "moved": moved_app,
}


def stop(server, app, *probes):
    app.kill()
    wait_for(lambda: not server.graph().node("app"), "the app to go")
    for probe in probes:
        probe.expect(SILENT)


def heard_on(*probes):
    """The one device that plays the tone, once that has settled."""
    seen = []

    def settled():
        heard = [probe.listen()[:, :2] for probe in probes]
        sounding = [probe for probe, each in zip(probes, heard) if not matches(each, SILENT)]
        seen.append(sounding)
        return len(sounding) == 1 and seen[-2:] == [sounding] * 2 and sounding[0]

    return wait_for(settled, "the tone on exactly one device", timeout=8)


@pytest.mark.parametrize("kind", APPS)
def test_an_app_that_names_the_default_device_gets_the_effects(pipewire, velour, wet, speakers,
                                                               kind):
    app = APPS[kind](pipewire)
    speakers.expect(DRY)
    with speakers.hand_over(DRY, wet):
        velour("up")
    stop(pipewire, app, speakers)

    with speakers.guard(max(DRY, wet)):
        APPS[kind](pipewire)
        speakers.expect(wet)
    play(pipewire, tone(OTHER_HZ), name="other")
    speakers.expect(wet, hz=OTHER_HZ)
    speakers.expect(wet)
    assert velour.apps()["app"]["through"]
    with speakers.hand_over(wet, DRY):
        velour("down")


@pytest.mark.parametrize("kind", ["named", "pulse-named", "unmovable"])
def test_a_pick_takes_an_app_where_it_would_without_velour(pipewire, velour, wet, speakers, kind):
    """The new device has another layout."""
    pipewire.add_sink("cinema", "5.1")
    cinema = Probe.on(pipewire, "cinema")

    def destination(level):
        app = APPS[kind](pipewire) if kind in APPS else play(pipewire, tone(), props=UNMOVABLE)
        speakers.expect(level)
        # WirePlumber 0.5 ties the app to the default only when something makes it look again.
        pipewire.add_sink("spare")
        pipewire.remove_sink("spare")
        pipewire.pick_sink("cinema")
        wait_for(lambda: "cinema" in pipewire.default_sink(), "the pick")
        probe = heard_on(speakers, cinema)
        assert app.poll() is None
        stop(pipewire, app, probe)
        return probe.name

    usual = destination(DRY)
    choose(pipewire, "speakers")
    velour("up")
    with speakers.guard(max(DRY, wet)), cinema.guard(max(DRY, wet)):
        assert destination(wet) == usual


@pytest.mark.parametrize("client", ["native", "pulse"])
@pytest.mark.parametrize("starts", ["before-up", "after-up"])
def test_an_unmovable_stream_survives_every_hand_over(pipewire, velour, wet, speakers, client,
                                                      starts):
    def start():
        if client == "pulse":
            return software.pulse_play(pipewire, tone(), "--property=node.dont-reconnect=true")
        return play(pipewire, tone(), props=UNMOVABLE)

    game = start()
    speakers.expect(DRY)
    with speakers.hand_over(DRY, wet):
        velour("up")
    if starts == "after-up":
        stop(pipewire, game, speakers)
        game = start()
    level = speakers.expect(wet)
    for step, after in (("reload", wet), ("switch", wet), ("down", DRY), ("up", wet),
                        ("down", DRY)):
        with speakers.hand_over(level, after):
            velour.step(step)
        level = after
    assert game.poll() is None

    game.kill()
    wait_for(lambda: not (velour.sinks() or velour.service_pid() or velour.router_pids()),
             "all of Velour to leave")


def test_reload_and_a_switch_of_engine_play_no_dry_sound(velour, wet, half_volume):
    dry, wet = DRY + HALF, wet + HALF
    with half_volume.hand_over(dry, wet):
        velour("up")
    for step in ("reload", "switch", "reload", "switch"):
        with half_volume.hand_over(wet, wet):
            velour.step(step)
    with half_volume.stays(wet):
        velour("up")


def test_a_new_app_is_not_loud_while_the_settings_turn_it_down(pipewire, velour, speakers,
                                                               is_smart):
    velour("up")
    for start in [play, software.pulse_play] * 5:
        with speakers.guard_link(WET, is_smart, pipewire.quantum):
            app = start(pipewire, tone())
            speakers.expect(WET)
        app.kill()
        speakers.expect(SILENT)


def test_a_change_of_layout_plays_no_dry_sound(pipewire, velour, wet, speakers, is_smart):
    play(pipewire, tone(), props={"channelmix.upmix": False})
    speakers.expect(DRY)
    pipewire.add_sink("cinema", "5.1")
    cinema = Probe.on(pipewire, "cinema")
    pipewire.pick_sink("cinema")
    cinema.expect([DRY] * 2 + [SILENT] * 4)
    choose(pipewire, "speakers")
    velour("up")
    speakers.expect(wet)
    # With hand links, WirePlumber moves the apps to the picked device before anyone can step in.
    loudest = wet if is_smart else max(DRY, wet)
    with speakers.guard(loudest), cinema.guard(loudest):
        pipewire.pick_sink("cinema")
        cinema.expect([wet] * 2 + [SILENT] * 4)
        speakers.expect(SILENT)
        pipewire.pick_sink("speakers")
        speakers.expect(wet)


def test_no_hand_over_pauses_a_media_player(smart_filters, pipewire, velour, wet, speakers, phones):
    pipewire.add_sink("cinema", "5.1")
    choose(pipewire, "phones")
    soundfile.write(pipewire.dir / "song.wav", tone(), RATE, subtype="FLOAT")
    player = pipewire.spawn(BUILD / "ctl/test-player", "pw-play", "song.wav")
    phones.expect(DRY)
    pipewire.remove_sink("phones")
    speakers.expect(DRY)
    if "linking.pause-playback" not in pipewire.run("wpctl", "settings", check=False).stdout:
        pytest.skip("this WirePlumber pauses no players")
    wait_for(lambda: "pause" in pipewire.log(player), "the pause that an unplug causes")

    for step in ("up", "reload", "switch"):
        velour.step(step)
        speakers.expect(wet)
    for device in ("cinema", "speakers"):
        pipewire.pick_sink(device)
        velour.await_status(device=device, flow="playing")
    velour("down")
    speakers.expect(DRY)
    wait_for(lambda: not velour.sinks(), "the filters to leave")
    speakers.listen()
    assert pipewire.log(player).count("pause") == 1


def test_an_excluded_app_is_heard_once_and_follows_picks(pipewire, velour, wet, speakers, phones,
                                                         music):
    play(pipewire, tone(OTHER_HZ), name="game")
    speakers.expect(DRY, hz=OTHER_HZ)
    velour("up")
    speakers.expect(wet, hz=OTHER_HZ)
    with speakers.hand_over(wet, DRY, hz=OTHER_HZ):
        velour("app", "exclude", "game")
    assert {name: row["through"] for name, row in velour.apps().items()} == {
        "app": True, "game": False}
    with speakers.hand_over(DRY, DRY, hz=OTHER_HZ):
        velour("reload")

    with phones.guard(max(DRY, wet), hz=OTHER_HZ):
        pipewire.pick_sink("phones")
        phones.expect(wet)
        phones.expect(DRY, hz=OTHER_HZ)
        speakers.expect(SILENT, hz=OTHER_HZ)
    with phones.hand_over(DRY, DRY, hz=OTHER_HZ):
        velour("down")
    pipewire.pick_sink("speakers")
    speakers.expect(DRY, hz=OTHER_HZ)
    phones.expect(SILENT, hz=OTHER_HZ)

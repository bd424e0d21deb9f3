"""Velour beside other filters: equalisers, combined outputs, speaker tunings and Easy Effects."""

import json
import shutil

import pytest

import software
from easy_effects import SINK, EasyEffects
from harness import easy_effects, play, wait_for
from probe import DRY, MARK_DB, SILENT, WET, Probe, tone, volume_db
from software import EQ_DB
from user import choose, press_mute, press_volume

FIFTH = volume_db(0.2)


@pytest.mark.parametrize("kind", ["equaliser", "stock-equaliser", "loopback", "echo-cancel"])
def test_a_default_filter_keeps_its_effect_volume_and_mute(pipewire, velour, speakers, kind):
    sink, gain = software.virtual_sink(pipewire, kind)
    choose(pipewire, sink)
    play(pipewire, tone())
    speakers.expect(DRY + gain)
    press_mute(pipewire, True)
    speakers.expect(SILENT)
    press_volume(pipewire, "20%")
    press_mute(pipewire, False)
    dry = speakers.expect(DRY + gain + FIFTH)

    with speakers.hand_over(dry, dry + MARK_DB):
        velour("up")
    velour.await_status(flow="playing")
    assert velour.apps()["app"]["through"]
    velour("doctor")

    press_mute(pipewire, True)
    speakers.expect(SILENT)
    with speakers.guard(SILENT):
        velour("reload")
        press_volume(pipewire, "40%")
    press_mute(pipewire, False)
    wet = speakers.expect(WET + gain + volume_db(0.4))

    with speakers.hand_over(wet, wet - MARK_DB):
        velour("down")
    assert pipewire.default_sink() == pipewire.default_sink(configured=True) == sink
    assert (pipewire.volume(sink), pipewire.volume("speakers")) == (0.4, 1)


def test_up_leaves_a_muted_equaliser_muted(pipewire, velour, speakers, music):
    software.equaliser(pipewire)
    choose(pipewire, "eq")
    speakers.expect(DRY + EQ_DB)
    press_mute(pipewire, True)
    speakers.expect(SILENT)
    with speakers.guard(SILENT):
        velour("up")
        velour.await_status(flow="playing")
    press_mute(pipewire, False)
    speakers.expect(WET + EQ_DB)


def test_an_equaliser_may_come_and_go_while_velour_is_up(pipewire, velour, wet, speakers, music):
    velour("up")
    speakers.expect(wet)
    with speakers.guard(max(DRY, wet), wet + EQ_DB, gaps=2):
        equaliser = software.equaliser(pipewire)
        pipewire.pick_sink("eq")
        speakers.expect(wet + EQ_DB)
        equaliser.terminate()
        speakers.expect(wet)


@pytest.mark.parametrize("members", ["named", "all", "pactl"])
@pytest.mark.parametrize("use", ["default", "target"])
def test_a_combined_output_reaches_each_device_once(pipewire, velour, wet, speakers, phones,
                                                    members, use):
    software.combine(pipewire, members)
    default = "both" if use == "default" else "speakers"
    choose(pipewire, default)
    play(pipewire, tone(), target="both" if use == "target" else None)
    speakers.expect(DRY)
    phones.expect(DRY)

    for step in ("up", "reload", "down"):
        with speakers.between(DRY, wet, gaps=1), phones.between(DRY, wet, gaps=1):
            velour(step)
            for probe in (speakers, phones):
                probe.expect(DRY if step == "down" else wet)
    assert pipewire.default_sink() == default


@pytest.mark.parametrize("engine", ["native", "filter-chain"])
def test_an_old_combined_output_is_shown_no_new_sink_to_crash_on(pipewire, velour, speakers, phones,
                                                                 engine):
    if pipewire.version >= (0, 3, 71):
        pytest.skip("this PipeWire's combined output can take on a sink")

    def members():
        return {source for source, _ in pipewire.graph().links() if source.startswith("output.")}

    def default_source():
        return pipewire.run("pactl", "get-default-source").stdout

    software.combine(pipewire, "pactl")
    choose(pipewire, "speakers")
    wait_for(lambda: len(members()) == 2, "the combined output's links")
    source = default_source()
    velour("up", "--engine", engine)
    software.pulse_play(pipewire, tone())
    speakers.expect(WET)

    names = [node["info"]["props"].get("node.name", "") for node in pipewire.graph().all("Node")]
    assert [name for name in names if name.startswith("output.both_velour")] == []
    assert default_source() == source
    sinks, inputs = (json.loads(pipewire.run("pactl", "-f", "json", "list", kind).stdout)
                     for kind in ("sinks", "sink-inputs"))
    assert {stream["sink"] for stream in inputs} <= {sink["index"] for sink in sinks}


def test_a_combined_output_that_starts_later_doubles_nothing(pipewire, velour, wet, speakers,
                                                             phones, music):
    velour("up")
    speakers.expect(wet)
    with speakers.between(DRY, wet, gaps=1), phones.guard(max(DRY, wet)):
        software.combine(pipewire, "all")
        pipewire.pick_sink("both")
        phones.expect(wet, DRY)
        speakers.expect(wet, DRY)


TARGETS = {"speaker-tuning": "filter.smart.target = { node.name = speakers }", "targetless": ""}


@pytest.mark.parametrize("kind", TARGETS)
def test_another_smart_filter_still_applies(smart_filters, pipewire, velour, wet, speakers, phones,
                                            kind):
    software.equaliser(pipewire, f"filter.smart = true filter.smart.name = eq {TARGETS[kind]}")
    play(pipewire, tone())
    on_phones = EQ_DB if kind == "targetless" else 0

    def visit_the_phones(level):
        pipewire.pick_sink("phones")
        phones.expect(level + on_phones)
        speakers.expect(SILENT)
        pipewire.pick_sink("speakers")
        speakers.expect(level + EQ_DB)

    speakers.expect(DRY + EQ_DB)
    visit_the_phones(DRY)
    with speakers.hand_over(DRY + EQ_DB, wet + EQ_DB):
        velour("up")
    velour.await_status(flow="playing")
    with speakers.hand_over(wet + EQ_DB, wet + EQ_DB):
        velour("reload")
    visit_the_phones(wet)
    with speakers.hand_over(wet + EQ_DB, DRY + EQ_DB):
        velour("down")
    visit_the_phones(DRY)


@pytest.mark.parametrize("kind", TARGETS)
def test_a_smart_filter_that_starts_later_applies(smart_filters, pipewire, velour, wet, speakers,
                                                  music, kind):
    velour("up")
    speakers.expect(wet)
    with speakers.guard(wet, wet + EQ_DB, gaps=2):
        software.equaliser(pipewire, f"filter.smart = true filter.smart.name = eq {TARGETS[kind]}")
        speakers.expect(wet + EQ_DB)


@pytest.mark.parametrize("kind", ["bluetooth", "split-card"])
def test_a_device_that_is_itself_a_filter_gets_the_effects(pipewire, velour, wet, speakers, kind):
    """WirePlumber builds these as a loopback in front of a hidden sink."""
    if kind == "bluetooth" and not pipewire.has_smart_filters:
        pytest.skip("needs WirePlumber 0.5")
    pipewire.add_sink("inner", props={"media.class": "Audio/Sink/Internal"}
                      if pipewire.has_smart_filters else {})
    inner = Probe.on(pipewire, "inner")
    name, sink_props, output_props = {
        "bluetooth": ("bluez_output.AA",
                      "filter.smart = true filter.smart.target = { node.name = inner }",
                      "media.class = Stream/Output/Audio/Internal"),
        "split-card": ("dsp", "", "target.object = inner"),
    }[kind]
    software.loopback(pipewire, name, f"priority.session = 2010 {sink_props}",
                      f"node.dont-fallback = true node.linger = true {output_props}")
    choose(pipewire, name)
    play(pipewire, tone())
    inner.expect(DRY)
    press_volume(pipewire, "20%")
    inner.expect(DRY + FIFTH)

    with speakers.guard(SILENT):
        with inner.hand_over(DRY + FIFTH, wet + FIFTH):
            velour("up")
        velour.await_status(flow="playing")
        assert any(row["in_use"] for row in velour.json("device", "list"))
        with inner.hand_over(wet + FIFTH, DRY + FIFTH):
            velour("down")


@pytest.fixture(params=["stand-in", "real"])
def start_easy_effects(request, pipewire):
    def start_real():
        easy_effects.start_easy_effects(pipewire)
        pipewire.wait_for_link("app", SINK)

    if request.param == "real" and not (shutil.which("easyeffects") and shutil.which("Xvfb")):
        pytest.skip("needs Easy Effects and Xvfb")
    stand_in = EasyEffects(pipewire)
    yield start_real if request.param == "real" else stand_in.start
    stand_in.stop()


@pytest.mark.parametrize("first", ["velour", "easy-effects"])
def test_easy_effects_makes_no_loop_and_doctor_names_it(pipewire, velour, start_easy_effects,
                                                        first):
    pipewire.add_sink("card", priority=1500)
    card = Probe.on(pipewire, "card")
    choose(pipewire, "card")
    play(pipewire, tone())
    card.expect(DRY)
    if first == "velour":
        velour("up")
        card.expect(WET)
    with card.guard(DRY):
        start_easy_effects()
        pipewire.wait_for_link("app", SINK)
        card.expect(WET, DRY)

    with card.guard(DRY, WET, gaps=1):
        velour("up")
        velour.expect_effects_or_reason(card)
        assert "Easy Effects" in velour.attempt("doctor").stdout
    with card.hand_over(WET, DRY):
        velour("down")
    assert ("app", SINK) in pipewire.graph().links()
    assert pipewire.default_sink() == "card"

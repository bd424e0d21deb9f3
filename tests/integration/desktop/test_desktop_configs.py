"""Users' configs: which engine runs, where it plays, and that a bad one never takes the sound."""

import os
import time

import pytest

import software
from harness import play, wait_for
from harness.engines import ENGINES, config, shipped
from probe import DRY, SILENT, WET, tone, volume_db
from software import EQ_DB
from user import MARKED, choose, press_mute, press_volume

RIGHT_HZ = 1500
VELOUR = "{ type = ladspa name = velour plugin = velour label = velour }"
INPUTS = '"velour:in_l" "velour:in_r"'
OUTPUTS = '"velour:out_l" "velour:out_r"'
LEFT_LINK = '{ output = "l:Out" input = "velour:in_l" }'
INTO_VELOUR = LEFT_LINK + ' { output = "r:Out" input = "velour:in_r" }'


def graph(nodes=VELOUR, links="", inputs=INPUTS, outputs=OUTPUTS, position="FL FR", flags="",
          output_props="", later=""):
    """A config as users write them, with none of the shipped one's precautions."""
    return software.standalone(f"""{{ name = libpipewire-module-filter-chain {flags} args = {{
        audio.position = [ {position} ]
        filter.graph = {{
            nodes = [ {nodes} ]
            links = [ {links} ]
            inputs = [ {inputs} ]
            outputs = [ {outputs} ]
        }}
        capture.props = {{ node.name = velour {software.SINK} }}
        playback.props = {{ node.name = velour.output node.passive = true {output_props} }}
    }} }}
    {later}""")


def behind(builtin, links=INTO_VELOUR, **options):
    """A config with this built-in filter on each channel, before Velour."""
    nodes = " ".join(f"{{ type = builtin name = {name} {builtin} }}" for name in "lr")
    return graph(f"{nodes} {VELOUR}", links, '"l:In" "r:In"', **options)


CUT = f"label = bq_highshelf control = {{ Freq = 0 Q = 1 Gain = {EQ_DB} }}"
ABSENT = "{ type = ladspa name = denoise plugin = not_installed label = denoise }"
BROKEN_MODULE = f"""{{ name = libpipewire-module-filter-chain args = {{
    filter.graph = {{ nodes = [ {ABSENT} ] }}
    capture.props = {{ node.passive = true }}
    playback.props = {{ node.name = clean media.class = Audio/Source }} }} }}"""
# Each config, and a word that the error must have.
BAD = {
    "missing-impulse": (behind('label = convolver config = { filename = "room/none.wav" }'),
                        "none.wav"),
    "missing-eq-file": (graph(
        '{ type = builtin name = eq label = param_eq config = { filename = "none.txt" } } '
        + VELOUR,
        '{ output = "eq:Out 1" input = "velour:in_l" } '
        '{ output = "eq:Out 2" input = "velour:in_r" }',
        '"eq:In 1" "eq:In 2"'), ""),
    "mono-graph": (graph(inputs='"velour:in_l"', outputs='"velour:out_l"', position="MONO"), ""),
    "missing-link": (behind(CUT, LEFT_LINK), ""),
    "missing-output": (graph(outputs='"velour:out_l" null'), ""),
    "hidden-by-nofail": (graph(f"{ABSENT} {VELOUR}", flags="flags = [ nofail ]"), "not_installed"),
    "broken-later-module": (graph(later=BROKEN_MODULE), "not_installed"),
}


@pytest.mark.parametrize("fault", BAD)
def test_a_bad_config_never_replaces_the_playing_one_nor_takes_the_sound(pipewire, velour, speakers,
                                                                         fault):
    text, word = BAD[fault]
    play(pipewire, tone([1000, RIGHT_HZ]))

    def expect_stereo(level):
        speakers.expect([level, SILENT])
        speakers.expect([SILENT, level], hz=RIGHT_HZ)

    def refused(step, level):
        with (speakers.guard(level, [level, SILENT]),
              speakers.guard(level, [SILENT, level], hz=RIGHT_HZ)):
            result = velour.attempt(step)
            expect_stereo(level)
        assert result.returncode != 0 and word in result.stderr, result

    expect_stereo(DRY)
    pipewire.write(velour.user_config, graph())
    velour("up")
    expect_stereo(WET)
    pipewire.write(velour.user_config, text)
    refused("reload", WET)
    velour.kill_filters()
    speakers.listen()
    expect_stereo(WET)

    velour("down")
    expect_stereo(DRY)
    refused("up", DRY)
    assert velour.attempt("doctor").returncode != 0


def test_a_config_that_hangs_does_not_block_the_service(pipewire, velour, speakers, music):
    pipewire.write(velour.user_config, graph())
    velour("up")
    speakers.expect(WET)
    os.mkfifo(pipewire.dir / "slow.wav")
    pipewire.write(velour.user_config,
                   behind(f'label = convolver config = {{ filename = "{pipewire.dir}/slow.wav" }}'))
    with speakers.stays(WET):
        reload = velour.spawn("reload")
        while reload.poll() is None:
            start = time.monotonic()
            assert velour("get", "input.gain") == "-10"
            assert time.monotonic() - start < 1.5
            speakers.listen()
    assert reload.returncode != 0


@pytest.mark.parametrize("options", [
    {"flags": "flags = [ nofail ]"},
    {"output_props": "target.object = speakers node.dont-fallback = true"},
], ids=["nofail", "dont-fallback"])
def test_a_sound_config_starts_without_waiting(pipewire, velour, speakers, music, options):
    pipewire.write(velour.user_config, behind(CUT, **options))
    with speakers.hand_over(DRY, WET + EQ_DB):
        start = time.monotonic()
        velour("up")
        assert time.monotonic() - start < 3


def test_a_graph_that_names_a_target_stays_on_it(pipewire, velour, speakers, phones, music):
    pipewire.write(velour.user_config, behind(CUT, output_props="target.object = phones"))
    with speakers.guard(DRY, WET, gaps=1), phones.guard(SILENT):
        velour("up")
        speakers.listen()
        speakers.expect(DRY, WET)
    pipewire.pick_sink("phones")
    phones.expect(WET + EQ_DB)
    pipewire.pick_sink("speakers")
    speakers.expect(DRY, WET)
    phones.expect(SILENT)


@pytest.mark.parametrize("past, engine", [
    ("nothing", "native"), ("config", "filter-chain"), ("pick", "filter-chain")])
def test_the_engine_is_native_unless_the_user_chose(pipewire, velour, speakers, music, past,
                                                    engine):
    if past == "config":
        pipewire.write(velour.user_config, shipped("filter-chain"))
    if past == "pick":
        velour("up", "--engine", "filter-chain")
        velour("down")
    velour("up")
    speakers.expect(WET)
    assert velour.status()["engine"] == engine


def test_edit_gives_a_config_and_runs_it(pipewire, velour, speakers, music):
    velour("up")
    speakers.expect(WET)
    editor = pipewire.write(
        "editor", "#!/bin/sh\nsed -i -E 's/(^ *input.gain *= )[^ ]+/\\1-16/' \"$1\"\n")
    editor.chmod(0o755)
    with speakers.hand_over(WET, DRY - 16):
        velour("edit", env={"EDITOR": str(editor)})
    assert list(velour.user_config.parent.glob("*.conf"))


def test_a_switch_of_engine_names_the_graph_that_it_leaves(pipewire, velour, speakers, music):
    pipewire.write(velour.user_config, behind(CUT))
    velour("up")
    speakers.expect(WET + EQ_DB)
    with speakers.hand_over(WET + EQ_DB, WET):
        result = velour.attempt("up", "--engine", "native")
    assert "filter-chain.conf" in result.stdout + result.stderr


def run_by_hand(server, engine):
    """Starts a shipped config with no velourctl, and does nothing else."""
    process = server.spawn("pipewire", "-c", config(server, engine, MARKED),
                           env=server.plugin_env())
    server.wait_for_sink("velour")
    wait_for(lambda: server.graph().ports("velour.output", "output"), "the filter's output")
    return process


@pytest.mark.parametrize("engine", ENGINES)
def test_a_shipped_config_alone_keeps_an_equaliser_and_its_keys(pipewire, speakers, music, engine):
    software.equaliser(pipewire)
    choose(pipewire, "eq")
    press_volume(pipewire, "20%")
    dry = speakers.expect(DRY + EQ_DB + volume_db(0.2))
    wet = dry + WET - DRY
    with speakers.guard(dry, wet, gaps=1):
        run_by_hand(pipewire, engine)
        speakers.recording.take(0.3)
        speakers.expect(dry, wet)
    press_mute(pipewire, True)
    speakers.expect(SILENT)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_shipped_config_alone_doubles_nothing_in_a_combined_output(pipewire, speakers, phones,
                                                                     engine):
    software.combine(pipewire, "named")
    choose(pipewire, "both")
    play(pipewire, tone())
    speakers.expect(DRY)
    phones.expect(DRY)
    with speakers.guard(DRY, WET, gaps=1), phones.guard(DRY, WET, gaps=1):
        run_by_hand(pipewire, engine)
        speakers.recording.take(0.3)
        speakers.expect(DRY, WET)
        phones.expect(DRY, WET)

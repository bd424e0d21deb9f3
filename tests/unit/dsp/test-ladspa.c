/* SPDX-License-Identifier: MIT */
/* velour.so, loaded as a host loads it. Its path is the first argument. */
#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

#include "bench/host.h"
#include "ladspa/labels.h"
#include "tests/unit/dsp/channels.h"

/* The control ports of version 0.1.0. Each release appends its own. */
static const char released_controls[] =
	"enabled input.gain bass.enabled bass.gain bass.frequency bass.headroom bass.lowcut "
	"room.enabled room.size room.mix chorus.enabled chorus.amount chorus.rate "
	"limiter.ceiling limiter.lookahead action.enabled action.hold action.trigger "
	"action.step action.attack action.fade suppress.enabled suppress.depth suppress.mode "
	"suppress.sharpness suppress.selectivity suppress.attack suppress.release "
	"suppress.oversample suppress.resolution suppress.stereo suppress.link "
	"suppress.balance suppress.trim suppress.mix suppress.delta suppress.sidechain "
	"suppress.input_trim suppress.lowcut.enabled suppress.lowcut.frequency "
	"suppress.lowcut.q suppress.highcut.enabled suppress.highcut.frequency "
	"suppress.highcut.q suppress.band1.enabled suppress.band1.type "
	"suppress.band1.frequency suppress.band1.gain suppress.band1.q suppress.band1.balance "
	"suppress.band2.enabled suppress.band2.type suppress.band2.frequency "
	"suppress.band2.gain suppress.band2.q suppress.band2.balance suppress.band3.enabled "
	"suppress.band3.type suppress.band3.frequency suppress.band3.gain suppress.band3.q "
	"suppress.band3.balance suppress.band4.enabled suppress.band4.type "
	"suppress.band4.frequency suppress.band4.gain suppress.band4.q suppress.band4.balance "
	"latency ";

static LADSPA_Descriptor_Function descriptor_of;

static unsigned long port_named(const LADSPA_Descriptor *plugin, const char *name)
{
	unsigned long port = 0;

	while (port < plugin->PortCount && strcmp(plugin->PortNames[port], name) != 0)
		port++;
	assert_true(port < plugin->PortCount);
	return port;
}

static LADSPA_Handle instance_of(const LADSPA_Descriptor *plugin, uint32_t rate, float *values)
{
	LADSPA_Handle instance = plugin->instantiate(plugin, rate);

	for (size_t id = 0; id < VELOUR_N_PARAMS; id++)
		plugin->connect_port(instance, port_named(plugin, velour_params[id].key),
		                     &values[id]);
	return instance;
}

TEST(released_ports_keep_their_names_and_positions)
{
	static const char *const released[][2] = {
		{ "velour", "in_l in_r out_l out_r " },
		{ "velour_sidechain", "in_l in_r out_l out_r side_l side_r " },
		{ "velour_surround", "in_l in_r in_3 in_4 in_5 in_6 in_7 in_8 out_l out_r out_3 "
		                     "out_4 out_5 out_6 out_7 out_8 " },
	};

	for (size_t i = 0; i < COUNT(released); i++) {
		const LADSPA_Descriptor *plugin = descriptor_of(i);
		unsigned long port = 0;

		assert_string_equal(plugin->Label, released[i][0]);
		for (int part = 0; part < 2; part++)
			for (const char *name = part ? released_controls : released[i][1]; *name;
			     name = strchr(name, ' ') + 1) {
				assert_int_equal(strlen(plugin->PortNames[port]),
				                 strcspn(name, " "));
				assert_memory_equal(plugin->PortNames[port++], name,
				                    strcspn(name, " "));
			}
	}
	for (size_t id = 0; id < VELOUR_N_PARAMS; id++)
		for (size_t other = 0; other < id; other++)
			assert_int_not_equal(velour_params[id].port, velour_params[other].port);
}

TEST(every_label_has_a_port_for_every_row_with_its_range_and_default)
{
	assert_null(descriptor_of(N_LABELS));
	for (size_t i = 0; i < N_LABELS; i++) {
		const LADSPA_Descriptor *plugin = descriptor_of(i);

		assert_in_range(plugin->UniqueID, 1001, 0xffffff);
		for (enum velour_param id = 0; id < VELOUR_N_PARAMS; id++) {
			const struct velour_param_info *info = &velour_params[id];
			const LADSPA_PortRangeHint *hint =
				&plugin->PortRangeHints[port_named(plugin, info->key)];

			assert_true(LADSPA_IS_HINT_HAS_DEFAULT(hint->HintDescriptor));
			assert_true(hint->LowerBound == info->min && hint->UpperBound == info->max);
			assert_near(ladspa_default(hint, 48000), info->def,
			            1e-5 * fabsf(info->def));
			assert_true(velour_param_clamp(id, ladspa_default(hint, 48000)) ==
			            info->def);
		}
	}
}

/*
 * With `told`, the position controls are connected. Spare ports get a signal that must not matter.
 */
static void assert_wired_like_the_engine(const char *names, bool told)
{
	struct channels in = channels_new(names, 48000, 0.2);
	struct audio spare = noise(48000, 0.2, 4);
	struct rig *rig = rig_new(48000, ALL_EFFECTS);
	struct ladspa_wiring wiring;

	channels_fill_differently(&in);
	assert_int_equal(ladspa_wire(&wiring, in.name, in.count), 0);

	const LADSPA_Descriptor *plugin =
		descriptor_of((unsigned long)(wiring.label - ladspa_labels));
	LADSPA_Handle instance = instance_of(plugin, 48000, rig->value);
	struct channels expected = channels_play(&in, rig->value);

	for (size_t c = 0; c < wiring.label->channels; c++) {
		float *buffer = c < in.count ? in.ch[c].ch[0] : spare.ch[0];

		plugin->connect_port(
			instance, port_named(plugin, wiring.label->inputs[wiring.port[c]]), buffer);
		plugin->connect_port(instance,
		                     port_named(plugin, wiring.label->outputs[wiring.port[c]]),
		                     buffer);
		if (told && wiring.label->has_positions)
			plugin->connect_port(instance,
			                     port_named(plugin, ladspa_position_controls[c]),
			                     &wiring.position[c]);
	}
	plugin->activate(instance);
	plugin->run(instance, spare.frames);
	plugin->cleanup(instance);
	for (size_t c = 0; c < in.count; c++)
		assert_true(same_bits(in.ch[c], expected.ch[c]));
	if (in.count < wiring.label->channels)
		assert_true(rms(spare, 0) == 0);
}

TEST(wired_for_any_layout_the_plugin_gives_the_engines_bits)
{
	static const char *const layouts[] = {
		"MONO",
		"FR FL",
		"AUX0 AUX1",
		"FC LFE",
		"FL FR LFE",
		"FL FR RL RR",
		"FL FL FR FR",
		"UNK UNK UNK",
		"FL FR RL RR FC LFE",
		"FL FR FC LFE RL RR SL SR",
		"AUX0 AUX1 AUX2 AUX3 AUX4 AUX5 AUX6 AUX7",
	};

	for (size_t i = 0; i < COUNT(layouts); i++)
		assert_wired_like_the_engine(layouts[i], true);
	assert_wired_like_the_engine("FL FR FC LFE RL RR SL SR", false);
}

/* As filter-chain does it: a reset when the last stream ends, and nothing until the next. */
static bool action_is_heard_after_a_stop_of(double seconds)
{
	const LADSPA_Descriptor *plugin = descriptor_of(LABEL_MONO);
	struct rig *rig = rig_new(48000, "bass.enabled=1 action.enabled=1");
	LADSPA_Handle instance = instance_of(plugin, 48000, rig->value);
	struct audio in = sine(48000, 0.1, 50, 0.01), out = copy_of(in);

	plugin->connect_port(instance, 0, in.ch[0]);
	plugin->connect_port(instance, 1, out.ch[0]);
	plugin->activate(instance);
	plugin->run(instance, in.frames);
	plugin->activate(instance);
	rig->value[VELOUR_ACTION_TRIGGER] = 1;
	usleep((useconds_t)(seconds * 1e6));
	plugin->run(instance, in.frames);
	plugin->cleanup(instance);
	return !same_bits(in, out);
}

TEST(an_action_does_not_wait_for_the_next_playback)
{
	assert_true(action_is_heard_after_a_stop_of(0));
	assert_false(action_is_heard_after_a_stop_of(0.8));
}

TEST(the_plugin_gives_the_engines_bits_and_its_latency_from_activation_on)
{
	const LADSPA_Descriptor *plugin = descriptor_of(0);
	struct rig *rig = rig_new(44100, ALL_EFFECTS);
	LADSPA_Handle instance = instance_of(plugin, 44100, rig->value);
	struct audio in = busy_signal(44100, 0.3), expected = rig_play(rig, in);
	float latency = -1;

	plugin->connect_port(instance, port_named(plugin, "latency"), &latency);

	for (int activation = 0; activation < 2; activation++) {
		struct audio buffer = copy_of(in);

		for (size_t port = 0; port < 4; port++)
			plugin->connect_port(instance, port, buffer.ch[port % 2]);
		plugin->activate(instance);
		assert_int_equal((size_t)latency, first_over(expected, 0));
		plugin->run(instance, in.frames);
		assert_true(same_bits(buffer, expected));
	}
	rig->value[VELOUR_ENABLED] = 0;
	plugin->run(instance, 0);
	assert_true(latency == 0);
	plugin->cleanup(instance);
}

/* The plugin doesn't watch the ports of a band that is off. */
TEST(a_band_takes_what_was_set_while_it_was_off_and_since)
{
	static const char *const steps[] = {
		"",
		"eq.band9.frequency=500 eq.band9.gain=-6",
		"eq.band9.type=1",
		"eq.band9.gain=4",
		"eq.band9.type=0",
		"eq.band9.q=3",
		"eq.band9.type=1",
	};
	const LADSPA_Descriptor *plugin = descriptor_of(0);
	struct rig *rig = rig_new(48000, "bass.enabled=1");
	LADSPA_Handle instance = instance_of(plugin, 48000, rig->value);
	struct audio in = noise(48000, 0.5, 0.05); /* longer than a band takes to fade out */

	plugin->activate(instance);
	for (size_t i = 0; i < COUNT(steps); i++) {
		struct audio buffer = copy_of(in);

		rig_set(rig, "%s", steps[i]);
		for (size_t port = 0; port < 4; port++)
			plugin->connect_port(instance, port, buffer.ch[port % 2]);
		plugin->run(instance, in.frames);
		assert_true(same_bits(buffer, rig_play(rig, in)));
	}
	plugin->cleanup(instance);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		ONCE(released_ports_keep_their_names_and_positions),
		ONCE(wired_for_any_layout_the_plugin_gives_the_engines_bits),
		ONCE(an_action_does_not_wait_for_the_next_playback),
		ONCE(a_band_takes_what_was_set_while_it_was_off_and_since),
		ONCE(every_label_has_a_port_for_every_row_with_its_range_and_default),
		ONCE(the_plugin_gives_the_engines_bits_and_its_latency_from_activation_on),
	};
	void *library = argc > 1 ? dlopen(argv[1], RTLD_NOW) : NULL;

	if (!library)
		return 1;
	descriptor_of = (LADSPA_Descriptor_Function)dlsym(library, "ladspa_descriptor");
	return cmocka_run_group_tests(tests, NULL, NULL);
}

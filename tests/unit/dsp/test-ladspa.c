/* SPDX-License-Identifier: MIT */
/* velour.so, loaded as a host loads it. Its path is the first argument. */
#include <dlfcn.h>
#include <string.h>

#include "bench/host.h"
#include "tests/unit/dsp/rig.h"

enum {
	N_AUDIO_PORTS = 4,
	LATENCY_PORT = N_AUDIO_PORTS + VELOUR_N_PARAMS
};

static LADSPA_Descriptor_Function descriptor_of;

TEST(every_label_has_a_port_for_every_row_with_its_range_and_default)
{
	static const struct {
		const char *label;
		size_t n_audio_ports;
	} expected[] = { { "velour", 4 }, { "velour_sidechain", 6 }, { "velour_surround", 16 } };

	assert_null(descriptor_of(COUNT(expected)));
	for (size_t i = 0; i < COUNT(expected); i++) {
		const LADSPA_Descriptor *plugin = descriptor_of(i);

		assert_string_equal(plugin->Label, expected[i].label);
		assert_int_equal(plugin->PortCount,
		                 expected[i].n_audio_ports + VELOUR_N_PARAMS + 1);
		assert_string_equal(plugin->PortNames[plugin->PortCount - 1], "latency");
		for (enum velour_param id = 0; id < VELOUR_N_PARAMS; id++) {
			const struct velour_param_info *info = &velour_params[id];
			size_t port = expected[i].n_audio_ports + id;
			const LADSPA_PortRangeHint *hint = &plugin->PortRangeHints[port];

			assert_string_equal(plugin->PortNames[port], info->key);
			assert_true(LADSPA_IS_HINT_HAS_DEFAULT(hint->HintDescriptor));
			assert_true(hint->LowerBound == info->min && hint->UpperBound == info->max);
			assert_near(ladspa_default(hint, 48000), info->def,
			            1e-5 * fabsf(info->def));
			assert_true(velour_param_clamp(id, ladspa_default(hint, 48000)) ==
			            info->def);
		}
	}
}

TEST(the_plugin_gives_the_engines_bits_and_its_latency_from_activation_on)
{
	const LADSPA_Descriptor *plugin = descriptor_of(0);
	LADSPA_Handle instance = plugin->instantiate(plugin, 44100);
	struct rig *rig = rig_new(44100, ALL_EFFECTS);
	struct audio in = busy_signal(44100, 0.3), expected = rig_play(rig, in);
	float latency = -1;

	for (size_t id = 0; id < VELOUR_N_PARAMS; id++)
		plugin->connect_port(instance, N_AUDIO_PORTS + id, &rig->value[id]);
	plugin->connect_port(instance, LATENCY_PORT, &latency);

	for (int activation = 0; activation < 2; activation++) {
		struct audio buffer = copy_of(in);

		for (size_t port = 0; port < N_AUDIO_PORTS; port++)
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

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		ONCE(every_label_has_a_port_for_every_row_with_its_range_and_default),
		ONCE(the_plugin_gives_the_engines_bits_and_its_latency_from_activation_on),
	};
	void *library = argc > 1 ? dlopen(argv[1], RTLD_NOW) : NULL;

	if (!library)
		return 1;
	descriptor_of = (LADSPA_Descriptor_Function)dlsym(library, "ladspa_descriptor");
	return cmocka_run_group_tests(tests, NULL, NULL);
}

/* SPDX-License-Identifier: MIT */
#include <glob.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "ctl/lint/config.h"
#include "ctl/lint/log.h"
#include "tests/unit/settings/support.h"

static const char sample[] =
	/*  1 */
	"context.spa-libs = { audio.convert.* = audioconvert/libspa-audioconvert }\n"
	/*  2 */ "context.modules = [\n"
	/*  3 */ "{ name = libpipewire-module-protocol-native }\n"
	/*  4 */ "{ name = libpipewire-module-client-node } { name = libpipewire-module-adapter }\n"
	/*  5 */ "{ name = libpipewire-module-filter-chain\n"
	/*  6 */ "  args = { audio.position = [ FL FR ]\n"
	/*  7 */ "    filter.graph = { nodes = [\n"
	/*  8 */ "      { type = builtin name = eq label = bq_peaking control = { Q = 0.7 } }\n"
	/*  9 */ "      { type = ladspa name = fx\n"
	/* 10 */ "        plugin = velour\n"
	/* 11 */ "        label = velour\n"
	/* 12 */ "        control = {\n"
	/* 13 */ "          bass.gain = 6 # a { comment\n"
	/* 14 */ "          room.enabled = 1\n"
	/* 15 */ "        } } ]\n"
	/* 16 */ "      links = [ { output = \"eq:Out\" input = \"fx:in_l\" } ]\n"
	/* 17 */ "      inputs = [ \"eq:In\" \"fx:in_r\" ] outputs = [ out_l \"fx:out_r\" ] }\n"
	/* 18 */ "    capture.props = { media.class = Audio/Sink }\n"
	/* 19 */ "    playback.props = { node.description = \"Caf\u00e9 \\\"A\\\"\" } } }\n"
	/* 20 */ "]\n";

static const char native[] = "context.modules = [ { name = libpipewire-module-velour args = {\n"
			     "audio.position = [ FL FR FC LFE RL RR ]\n"
			     "control = { bass.gain = 6 } } } ]";

struct edit {
	const char *old, *new;
	unsigned line; /* of the first finding; 0 for none */
	const char *says;
};

static struct config_report report;

static void check_edited(const char *base, const char *old, const char *new)
{
	const char *at = strstr(base, old);
	char *text;

	assert_non_null(at);
	text = path_format("%.*s%s%s", (int)(at - base), base, new, at + strlen(old));
	assert_int_equal(config_check_text(text, strlen(text), &report), 0);
	free(text);
}

static void check_edits(const char *base, const struct edit *edits, size_t count)
{
	for (const struct edit *edit = edits; edit < edits + count; edit++) {
		check_edited(base, edit->old, edit->new);
		if (report.findings[0].line != edit->line)
			fail_msg("<%s> gave line %u: %s", edit->new, report.findings[0].line,
			         report.findings[0].cause.text);
		assert_contains(report.findings[0].cause.text, edit->says);
	}
}

static void a_good_config_gives_its_values(void **state)
{
	(void)state;
	check_edited(sample, "", "");
	assert_int_equal(report.n_findings, 0);
	assert_true(report.standalone && report.engine == CONFIG_FILTER_CHAIN);
	assert_true(report.values[VELOUR_BASS_GAIN] == 6 && isnan(report.values[VELOUR_ROOM_MIX]));

	check_edited(native, "", "");
	assert_int_equal(report.n_findings, 0);
	assert_true(!report.standalone && report.engine == CONFIG_NATIVE);
	assert_true(report.values[VELOUR_BASS_GAIN] == 6);
}

static void other_spellings_pass(void **state)
{
	static const struct edit edits[] = {
		{ "bass.gain = 6", "\"bass.gain\": 6.0,", 0, "" },
		{ "bass.gain = 6", "bass.gain 6\r", 0, "" },
		{ "bass.gain = 6", "\"fx:bass.gain\"=+6e0", 0, "" },
		{ "label = velour", "label = \"velour_sidechain\"", 0, "" },
		{ "label = velour", "label = velour_surround", 0, "" },
		{ "\"fx:in_r\"", "null", 0, "" },
		{ "\"fx:in_r\"", "\"fx:1\"", 0, "" },
		{ "args = {", "args = { my.own = 1", 0, "" },
	};
	char *json = path_format("{ %s } # the end", sample);

	(void)state;
	check_edits(sample, edits, N_ITEMS(edits));
	check_edited(json, "", "");
	assert_int_equal(report.n_findings, 0);
	free(json);
}

static void what_pipewire_ignores_or_misreads_is_found(void **state)
{
	static const struct edit edits[] = {
		{ "bass.gain", "bass.gian", 13, "the nearest is bass.gain" },
		{ "bass.gain", "Bass.Gain", 13, "write bass.gain" },
		{ "= 6", "= 26", 13, "0 to 20 dB" },
		{ "= 6", "= 4,5", 13, "misreads bass.gain = 4,5; write 4.5" },
		{ "= 6", "= 5dB", 13, "ignores bass.gain = 5dB; write 5" },
		{ "= 6", "= 5 dB", 13, "\"dB\" is left over" },
		{ "= 6", "= \"5\"", 13, "write 5" },
		{ "= 6", "= [ 5 ]", 13, "0 to 20 dB" },
		{ "= 6", "=", 13, "\"bass.gain\" has no value" },
		{ "6 #", "6#", 13, "put a space before the #" },
		{ "6 #", "6 //", 13, "a comment starts with #" },
		{ "= 6", "= \u22126", 13, "only ASCII" },
		{ "enabled = 1", "enabled = off", 14, "write 0" },
		{ "enabled = 1", "enabled = 2", 14, "on or off" },
		{ "room.enabled", "bass.gain", 14, "already set on line 13" },
		{ "control = {\n", "controls = {\n", 12, "the nearest is control" },
		{ "label = velour", "label = velour room.mix = 1", 11, "belongs in control" },
		{ "args = {", "args = { control = { }", 6, "belongs in Velour's node" },
		{ "Q = 0.7", "gain = 3", 8, "the nearest is Gain" },
		{ "0.7", "0,7", 8, "Q needs a plain number" },
		{ "args = {", "args = { x = 1,5", 6, "misreads 1,5" },
		{ "[ FL FR ]", "[ FL FR FC LFE RL RR ]", 6, "6 channels, but the graph 2 inputs" },
		{ "[ FL FR ]", "[ FL FL ]", 6, "FR is lost" },
		{ "playback.props = {", "playback.props = { audio.position = [ L R ]", 19,
		  "unknown channel" },
		{ "", "context.properties = { core.daemon = true }", 1, "second server" },
		{ "media.class = Audio/Sink", "", 18, "microphone" },
		{ "playback.props", "playback.prop", 19, "the nearest is playback.props" },
		{ "} } }\n]\n", "} } }\n]\ncontext.modules = [ ]", 21, "hides the first" },
		{ "", "\xef\xbb\xbf", 1, "byte order mark" },
	};

	(void)state;
	check_edits(sample, edits, N_ITEMS(edits));
}

static void what_pipewire_dies_of_is_found(void **state)
{
	static const struct edit edits[] = {
		{ "label = velour", "label = velor", 11, "unknown label \"velor\"" },
		{ "plugin = velour", "plugin = velour.so", 10, "write plugin = velour" },
		{ "plugin = velour", "plugin = /absent/velour.so", 10, "no plugin at /absent" },
		{ "ladspa", "lv2", 9, "type = ladspa" },
		{ "fx:in_r", "fx:side_r", 17, "no input port \"side_r\"" },
		{ "fx:in_l", "velour:in_l", 16, "no node is named \"velour\"" },
		{ "\"fx:in_r\"", "fx:in_r", 17, "a stray :" },
		{ "\"eq:Out\"", "eq:Out", 16, "needs quotes" },
		{ "filter-chain", "filterchain", 5,
		  "the nearest is libpipewire-module-filter-chain" },
		{ "filter.graph", "filter.grph", 7, "the nearest is filter.graph" },
		{ "nodes", "node", 7, "the nearest is nodes" },
		{ "{ name = libpipewire-module-adapter }", "", 2, "module-adapter must be loaded" },
		{ "context.spa-libs", "#", 2, "context.spa-libs needs audio.convert" },
		{ "} } ]", "} ]", 15, "the { of line 9 needs its }" },
		{ "\\\"\" }", "\\\" }", 19, "a quote is not closed" },
		{ "} } }\n]\n", "} } }\n]\n}", 21, "closes nothing" },
		{ "} } }\n]\n", "} } }\n", 19, "cut short" },
	};

	(void)state;
	check_edits(sample, edits, N_ITEMS(edits));
}

static void the_native_module_is_checked_alike(void **state)
{
	static const struct edit edits[] = {
		{ "= 6", "= 6dB", 3, "write 6" },
		{ "RL RR",
		  "RL RR UNK UNK UNK UNK UNK UNK UNK UNK UNK UNK UNK UNK UNK UNK UNK UNK UNK UNK "
		  "UNK UNK UNK UNK UNK UNK UNK UNK UNK",
		  2, "1 to 32 channels" },
		{ "FC", "C", 2, "unknown channel \"C\"" },
		{ "control", "contrl", 3, "the nearest is control" },
		{ "-velour", "-velor", 1, "the nearest is libpipewire-module-velour" },
		{ "-velour", "-loopback", 1, "no module runs Velour" },
	};

	(void)state;
	check_edits(native, edits, N_ITEMS(edits));
}

static void all_findings_come_in_order_of_line(void **state)
{
	(void)state;
	check_edited(sample, "bass.gain = 6", "x = 1\nroom.mix = 4,5 } y = {\n");
	assert_int_equal(report.n_findings, 3);
	assert_int_equal(report.findings[0].line, 13);
	assert_int_equal(report.findings[2].line, 14);
}

static void assert_only_whole_text_passes(char *text)
{
	size_t needed = (size_t)(strrchr(text, ']') - text) + 1;

	for (size_t length = strlen(text) + 1; length-- > 0;) {
		text[length] = '\0';
		assert_int_equal(config_check_text(text, length, &report), 0);
		if ((report.n_findings == 0) != (length >= needed))
			fail_msg("at %zu bytes: <%s>", length, report.findings[0].cause.text);
	}
}

static void shipped_configs_pass_and_none_of_their_truncations(void **state)
{
	char *pattern = path_in_data("*.conf");
	struct fault fault;
	glob_t found;
	char *text;

	(void)state;
	assert_int_equal(glob(pattern, 0, NULL, &found), 0);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		assert_true(file_read(found.gl_pathv[i], &text, &fault) > 0);
		/* Settings for systemd are no concern of PipeWire's. */
		if (!strstr(text, "[Service]"))
			assert_only_whole_text_passes(text);
		free(text);
	}
	globfree(&found);
	free(pattern);
}

static void an_export_reads_back_exactly(void **state)
{
	float values[VELOUR_N_PARAMS];
	char *block;

	(void)state;
	for (enum velour_param id = 0; id < VELOUR_N_PARAMS; id++)
		values[id] = velour_param_clamp(id, velour_params[id].max / 1.7f);
	block = config_export(values);
	check_edited(native, "control = { bass.gain = 6 }", block);
	free(block);
	assert_int_equal(report.n_findings, 0);
	for (enum velour_param id = 0; id < VELOUR_N_PARAMS; id++)
		assert_true(velour_params[id].flags & VELOUR_UNSAVED ||
		                            velour_param_is_unused(id, values[id])
		                    ? isnan(report.values[id])
		                    : report.values[id] == values[id]);
}

static void every_link_of_a_large_graph_finds_its_node(void **state)
{
	struct text_buffer nodes;
	FILE *out = text_open(&nodes);

	(void)state;
	for (int i = 0; i < 9000; i++)
		fprintf(out, "} } { type = builtin name = n%d label = copy control = { ", i);
	fputs("} } ] links = [", out);
	for (int i = 1; i < 9000; i++)
		fprintf(out, "{ output = \"n%d:Out\" input = \"n%d:In\" }", i - 1, i);
	fputs("\n{ output = \"n9000:Out\" input = \"n0:In\" }", out);
	check_edited(sample, "} } ]\n      links = [", text_close(&nodes));
	free(nodes.text);
	assert_int_equal(report.n_findings, 1);
	assert_contains(report.findings[0].cause.text, "no node is named \"n9000\"");
}

static unsigned line_named_by(const char *message)
{
	struct tree *root;
	struct fault fault;
	unsigned line;

	assert_int_equal(tree_parse(sample, strlen(sample), &root, &line, &fault), 0);
	assert_int_equal(config_find_module(root)->line, 5);

	const struct tree *subject = log_find_subject(message, config_find_module(root));

	line = subject ? subject->line : 0;
	tree_free(root);
	return line;
}

static void a_log_is_traced_to_its_line(void **state)
{
	(void)state;
	assert_int_equal(line_named_by("cannot find label bq_peaking can't load velour"), 8);
	assert_int_equal(line_named_by("failed to load plugin 'velour': No such file"), 10);
	assert_int_equal(line_named_by("unknown output port eq:Out"), 16);
	assert_int_equal(line_named_by("out of memory in /etc/velour/a.conf"), 0);
}

static void a_log_is_cut_down_to_its_first_complaint(void **state)
{
	struct fault summary;

	(void)state;
	log_summarize("[W][1.0] pw.node | [ impl-node.c: 1 f()] xrun\n"
	              "a plugin's own chatter\n"
	              "[E][1.1] default | [ builtin.c: 2 g()] no file:\n"
	              "[E][1.2] default | [ graph.c: 3 h()]  no instance\n"
	              "[E][1.3] default | [ stream.c: 4 i()] no stream",
	              &summary);
	assert_string_equal(summary.text, "no file: no instance");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_good_config_gives_its_values),
		cmocka_unit_test(other_spellings_pass),
		cmocka_unit_test(what_pipewire_ignores_or_misreads_is_found),
		cmocka_unit_test(what_pipewire_dies_of_is_found),
		cmocka_unit_test(the_native_module_is_checked_alike),
		cmocka_unit_test(all_findings_come_in_order_of_line),
		cmocka_unit_test(shipped_configs_pass_and_none_of_their_truncations),
		cmocka_unit_test(an_export_reads_back_exactly),
		cmocka_unit_test(every_link_of_a_large_graph_finds_its_node),
		cmocka_unit_test(a_log_is_traced_to_its_line),
		cmocka_unit_test(a_log_is_cut_down_to_its_first_complaint),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

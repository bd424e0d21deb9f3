/* SPDX-License-Identifier: MIT */
#include "settings/import/ee.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/file.h"
#include "settings/import/ee-model.h"

#define MAX_PLUGINS 64
#define FLATPAK ".var/app/com.github.wwmm."

static const struct {
	const char *name;
	void (*convert)(struct plugin *plugin);
} plugins[] = {
	{ "autogain", ee_autogain },
	{ "bass_enhancer", ee_bass_enhancer },
	{ "bass_loudness", ee_bass_loudness },
	{ "compressor", ee_compressor },
	{ "convolver", ee_convolver },
	{ "crossfeed", ee_crossfeed },
	{ "delay", ee_delay },
	{ "equalizer", ee_equalizer },
	{ "exciter", ee_exciter },
	{ "filter", ee_filter },
	{ "limiter", ee_limiter },
	{ "loudness", ee_loudness },
	{ "maximizer", ee_maximizer },
	{ "multiband_compressor", ee_multiband },
	{ "reverb", ee_reverb },
	{ "stereo_tools", ee_stereo_tools },
};

/* The newest first. */
char *ee_folder(size_t index)
{
	static const struct {
		const char *variable, *otherwise, *name;
	} places[] = {
		{ "XDG_DATA_HOME", ".local/share", "easyeffects" },
		{ NULL, FLATPAK "easyeffects/data", "easyeffects" },
		{ "XDG_CONFIG_HOME", ".config", "easyeffects" },
		{ NULL, FLATPAK "easyeffects/config", "easyeffects" },
		{ "XDG_CONFIG_HOME", ".config", "PulseEffects" },
		{ NULL, FLATPAK "pulseeffects/config", "PulseEffects" },
	};

	return index < N_ITEMS(places) ? path_in_home(places[index].variable,
	                                              places[index].otherwise, places[index].name)
	                               : NULL;
}

int ee_read_json(const char *path, json_object **root, struct fault *fault)
{
	enum json_tokener_error error;
	char *text;
	int length = file_read(path, &text, fault);

	*root = NULL;
	if (length < 0)
		return length;
	*root = json_tokener_parse_verbose(text + (strncmp(text, "\ufeff", 3) == 0 ? 3 : 0),
	                                   &error);
	free(text);
	if (error != json_tokener_success)
		return fault_set(fault, -EBADMSG,
		                 "%s is no Easy Effects preset, since it is not JSON: %s", path,
		                 json_tokener_error_desc(error));
	return 0;
}

static void convert_plugin(struct plugin *plugin, const char *name)
{
	size_t length = strcspn(name, "#"), i = 0;
	double *gain_db = &plugin->model->gain_db[EQ_BOTH], before = *gain_db;

	while (i < N_ITEMS(plugins) &&
	       (strlen(plugins[i].name) != length || strncmp(plugins[i].name, name, length) != 0))
		i++;
	*gain_db += within(ee_number(plugin->keys, "input-gain", 0), -60, 36);
	if (i < N_ITEMS(plugins))
		plugins[i].convert(plugin);
	else if (strncmp(name, "level_meter", strlen("level_meter")) != 0)
		ee_remark(plugin, DROPPED, "Velour has nothing like it");
	*gain_db += within(ee_number(plugin->keys, "output-gain", 0), -60, 36);

	/* A boost may only have made up for what the plugin took away. */
	if (plugin->outcome == DROPPED)
		*gain_db = fmin(*gain_db, before);
}

/* PulseEffects lists every plugin, and has keys only for some. */
static bool is_on(json_object *keys)
{
	return json_object_is_type(keys, json_type_object) && ee_flag(keys, "state", true) &&
	       !ee_flag(keys, "bypass", false);
}

static void convert_plugins(struct model *model, json_object *output, json_object *order,
                            FILE *report)
{
	static const char *const words[] = { "matched", "approximated", "dropped" };

	for (size_t i = 0; i < json_object_array_length(order); i++) {
		const char *name = json_object_get_string(json_object_array_get_idx(order, i));
		struct plugin plugin = { .keys = name ? ee_part(output, name) : NULL,
			                 .model = model };
		struct fault line;

		if (!name)
			continue;
		if (is_on(plugin.keys))
			convert_plugin(&plugin, name);
		fault_set(&line, 0, "%.60s: %s%s%s", name,
		          is_on(plugin.keys) ? words[plugin.outcome]
		          : plugin.keys      ? "off in the file"
		                             : "the file has no settings for it",
		          plugin.remarks.text[0] ? ": " : "", plugin.remarks.text);
		fprintf(report, "  %s\n", line.text);
	}
}

static int check_kind(json_object *root, json_object *order, const char *path, struct fault *fault)
{
	if (!order && ee_part(root, "input"))
		return fault_set(fault, -EBADMSG,
		                 "%s is an input preset, for a microphone; Velour processes only "
		                 "what is played",
		                 path);
	if (!json_object_is_type(order, json_type_array))
		return fault_set(fault, -EBADMSG,
		                 "%s is JSON, but no Easy Effects preset: it has no \"output\" "
		                 "with a \"plugins_order\"",
		                 path);
	if (json_object_array_length(order) > MAX_PLUGINS)
		return fault_set(fault, -EBADMSG, "%s has more than the limit of %d plugins", path,
		                 MAX_PLUGINS);
	return 0;
}

int ee_convert(json_object *root, const char *path, struct preset *preset, FILE *report,
               struct fault *fault)
{
	json_object *output = ee_part(root, "output"), *order = ee_part(output, "plugins_order");
	int res = check_kind(root, order, path ? path : "this", fault);

	if (res < 0)
		return res;

	struct model *model = calloc(1, sizeof(*model));

	if (!model)
		return fault_set(fault, -ENOMEM, "out of memory");
	*preset = (struct preset){ .description = "Imported from Easy Effects" };
	velour_param_defaults(preset->values);
	preset->values[VELOUR_BASS_ENABLED] = preset->values[VELOUR_SUPPRESS_ENABLED] = 0;
	model->path = path;
	model->preset = preset;
	convert_plugins(model, output, order, report);
	if (model->n_steps > 1)
		fputs("  The stages that follow the level are approximated together, by one of "
		      "each.\n",
		      report);

	double error = model_finish(model);

	if (error != 0)
		fprintf(report,
		        "  The filters need more than %d bands, and are approximated to within "
		        "%.1f dB.\n",
		        EQ_BANDS, error);
	free(model);
	return 0;
}

int ee_load(const char *path, struct preset *preset, FILE *report, struct fault *fault)
{
	json_object *root;
	int res = ee_read_json(path, &root, fault);

	if (res == 0)
		res = ee_convert(root, path, preset, report, fault);
	json_object_put(root);
	return res;
}

/* SPDX-License-Identifier: MIT */
#include "spa-plugin/glue.h"

#include <math.h>
#include <sys/stat.h>

#include "ir/ir.h"
#include "spa-plugin/props.h"

static struct velour_asset *load_file(void *data, enum velour_asset_id id, uint32_t rate,
                                      const struct velour_layout *layout)
{
	struct runner *runner = data;

	return ir_asset_new(id, runner->main.files.path[id],
	                    runner->main.values[velour_asset_gain(id)], rate, layout,
	                    &runner->main.problem[id]);
}

int glue_init_runner(struct runner *runner, const struct velour_layout *layout)
{
	runner->load_asset = load_file;
	runner->loader_data = runner;
	return runner_init(runner, layout);
}

/* Differs once a file has been changed, or has come or gone. */
static int64_t stamp_of(const char *path)
{
	struct stat info;

	return path[0] && stat(path, &info) == 0
	               ? info.st_ctim.tv_sec * SPA_NSEC_PER_SEC + info.st_ctim.tv_nsec
	               : 0;
}

bool glue_set(struct runner *runner, const float values[VELOUR_N_PARAMS],
              const struct velour_files *files)
{
	bool reload[VELOUR_ASSET_SLOTS];

	for (enum velour_asset_id id = 0; id < VELOUR_N_ASSETS; id++) {
		int gain = velour_asset_gain(id);
		int64_t stamp = stamp_of(files->path[id]);

		reload[id] = strcmp(files->path[id], runner->main.files.path[id]) != 0 ||
		             stamp != runner->main.stamp[id] ||
		             (files->path[id][0] && values[gain] != runner->main.values[gain]);
		runner->main.stamp[id] = stamp;
	}
	runner->main.files = *files;

	bool changed = runner_set(runner, values);

	for (enum velour_asset_id id = 0; id < VELOUR_N_ASSETS; id++) {
		if (reload[id] && runner_reload_asset(runner, id) < 0)
			fault_cannot(&runner->main.problem[id], -ENOMEM, "load", files->path[id]);
		changed |= reload[id];
	}
	return changed;
}

bool glue_set_props(struct runner *runner, const struct spa_pod *props)
{
	struct velour_files files = { 0 };
	float values[VELOUR_N_PARAMS];

	velour_param_defaults(values);
	if (props) {
		memcpy(values, runner->main.values, sizeof(values));
		files = runner->main.files;
		props_parse(props, CONTROL_PREFIX, values);
		props_parse_files(props, &files);
	}
	return glue_set(runner, values, &files);
}

const char *glue_problem(const struct runner *runner)
{
	for (int id = 0; id < VELOUR_N_ASSETS; id++)
		if (runner->main.problem[id].text[0])
			return runner->main.problem[id].text;
	return "";
}

struct spa_pod *glue_build_props(const struct runner *runner, struct spa_pod_builder *builder)
{
	struct props_writer writer;
	float used[VELOUR_N_PARAMS];

	for (enum velour_param id = 0; id < VELOUR_N_PARAMS; id++)
		used[id] = velour_param_is_unused(id, runner->main.values[id])
		                   ? NAN
		                   : runner->main.values[id];
	props_begin(&writer, builder);
	props_add_values(&writer, CONTROL_PREFIX, used);
	props_add_files(&writer, &runner->main.files);
	props_add_text(&writer, PROP_PROBLEM, glue_problem(runner));
	props_add_float(&writer, PROP_RATE, (float)runner->main.rate);
	return props_end(&writer);
}

uint32_t glue_next_rate(const struct spa_io_position *position)
{
#ifdef HAVE_TARGET_RATE
	if (position && position->clock.target_rate.denom)
		return position->clock.target_rate.denom;
#endif
	return position ? position->clock.rate.denom : 0;
}

const float *glue_input(const struct spa_data *data, uint32_t frames)
{
	if (!data->data || data->chunk->size < frames * sizeof(float) ||
	    data->chunk->offset + frames * sizeof(float) > data->maxsize)
		return NULL;
	return SPA_PTROFF(data->data, data->chunk->offset, const float);
}

float *glue_output(const struct spa_data *data, uint32_t frames)
{
	bool fits = data->data && data->maxsize >= frames * sizeof(float);

	*data->chunk = (struct spa_chunk){ .size = fits ? frames * (uint32_t)sizeof(float) : 0,
		                           .stride = sizeof(float) };
	return fits ? data->data : NULL;
}

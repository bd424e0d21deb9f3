/* SPDX-License-Identifier: MIT */
#include "spa-plugin/glue.h"

#include "spa-plugin/props.h"

bool glue_set_props(struct runner *runner, const struct spa_pod *props)
{
	float values[VELOUR_N_PARAMS];

	memcpy(values, runner->main.values, sizeof(values));
	if (props)
		props_parse(props, CONTROL_PREFIX, values);
	else
		velour_param_defaults(values);
	return runner_set(runner, values);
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

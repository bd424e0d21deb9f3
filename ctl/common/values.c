/* SPDX-License-Identifier: MIT */
#include "ctl/common/values.h"

#include <math.h>

#include "base/number.h"

int append_values(sd_bus_message *message, const float values[VELOUR_N_PARAMS])
{
	int res = sd_bus_message_open_container(message, 'a', "{sd}");

	for (int id = 0; res >= 0 && id < VELOUR_N_PARAMS; id++)
		if (!isnan(values[id]))
			res = sd_bus_message_append(message, "{sd}", velour_params[id].key,
			                            number_widen(values[id]));
	if (res < 0)
		return res;
	return sd_bus_message_close_container(message);
}

int append_values_in_use(sd_bus_message *message, const float values[VELOUR_N_PARAMS])
{
	float used[VELOUR_N_PARAMS];

	for (enum velour_param id = 0; id < VELOUR_N_PARAMS; id++)
		used[id] = velour_param_is_unused(id, values[id]) ? NAN : values[id];
	return append_values(message, used);
}

/* SPDX-License-Identifier: MIT */
/* Any pod that a client sends as Props leaves every value in range. */
#include "spa-plugin/props.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct spa_pod *pod;
	float values[VELOUR_N_PARAMS];

	if (size < sizeof(*pod))
		return 0;
	pod = malloc(size);
	require(pod);
	memcpy(pod, data, size);
	/* The protocol checks this one size against the message, and nothing inside the pod. */
	pod->size = (uint32_t)(size - sizeof(*pod));

	velour_param_defaults(values);
	props_parse(pod, CONTROL_PREFIX, values);
	for (enum velour_param id = 0; id < VELOUR_N_PARAMS; id++)
		require_in_range(id, values[id]);
	free(pod);
	return 0;
}

/* SPDX-License-Identifier: MIT */
/* Whether a new config may replace the one that is playing. */
#include "ctl/daemon/pipewire/instances.h"

#include "ctl/common/paths.h"
#include "ctl/daemon/pipewire/spec.h"
#include "ctl/graph/topology.h"

/*
 * A graph that fits none of today's devices may be meant for one that is unplugged. So it is
 * refused only if it would replace one that plays, or is too narrow even for stereo.
 */
int instances_admit(const struct instances *instances, const struct config *config,
                    struct fault *fault)
{
	struct node *device;
	bool needed = config_is_mono(config);
	struct fault reason;
	int res = 0;

	graph_for_each_sink(device, &instances->registry->graph) {
		struct spec spec = { .config = config, .route = "" };

		node_channel_map(device_entry(device), SPA_DIRECTION_INPUT, &spec.layout);
		if (!sink_is_device(device) || spec.layout.count == 0 ||
		    config_check_device(config, device, &reason) < 0)
			continue;
		if (spec_complete(&spec, &reason) >= 0)
			return 0;
		needed |= instances_sink(instances, device->name) != NULL;
		res = fault_set(fault, -EBADMSG, "%s does not fit the device \"%s\": %s",
		                config_path(config->engine).text, device->name, reason.text);
	}
	return needed ? res : 0;
}

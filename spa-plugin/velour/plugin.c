/* SPDX-License-Identifier: MIT */
/* libspa-velour.so: the factory velour.effects, and the life of its handles. */
#include <spa/param/audio/raw.h>
#include <spa/utils/string.h>

#include "spa-plugin/velour/node.h"

#define NODE_FACTORY "velour.effects"
#define KEY_SIDECHAIN "velour.sidechain"
#define KEY_QUANTUM_LIMIT "clock.quantum-limit"
#define DEFAULT_QUANTUM_LIMIT 8192

static int get_interface(struct spa_handle *handle, const char *type, void **interface)
{
	struct node *node = SPA_CONTAINER_OF(handle, struct node, handle);

	if (!spa_streq(type, SPA_TYPE_INTERFACE_Node))
		return -ENOENT;
	*interface = &node->node;
	return 0;
}

static int clear(struct spa_handle *handle)
{
	struct node *node = SPA_CONTAINER_OF(handle, struct node, handle);

	if (node->timer)
		spa_loop_utils_destroy_source(node->main_loop, node->timer);
	runner_clear(&node->runner);
	return 0;
}

static size_t get_size(const struct spa_handle_factory *factory SPA_UNUSED,
                       const struct spa_dict *info SPA_UNUSED)
{
	return sizeof(struct node);
}

static const char *lookup(const struct spa_dict *info, const char *key)
{
	return info ? spa_dict_lookup(info, key) : NULL;
}

static int init(const struct spa_handle_factory *factory SPA_UNUSED, struct spa_handle *handle,
                const struct spa_dict *info, const struct spa_support *support, uint32_t n_support)
{
	struct node *node = SPA_CONTAINER_OF(handle, struct node, handle);
	int res;

	memset(node, 0, sizeof(*node));
	handle->get_interface = get_interface;
	handle->clear = clear;
	node->log = spa_support_find(support, n_support, SPA_TYPE_INTERFACE_Log);
	node->data_loop = spa_support_find(support, n_support, SPA_TYPE_INTERFACE_DataLoop);
	node->main_loop = spa_support_find(support, n_support, SPA_TYPE_INTERFACE_LoopUtils);
	node->max_frames = DEFAULT_QUANTUM_LIMIT;
	spa_atou32(lookup(info, KEY_QUANTUM_LIMIT), &node->max_frames, 0);

	if ((res = positions_parse(&node->positions, lookup(info, SPA_KEY_AUDIO_POSITION))) < 0) {
		spa_log_error(node->log, "velour: " SPA_KEY_AUDIO_POSITION " " POSITIONS_RULE);
		return res;
	}
	if ((res = glue_init_runner(&node->runner, &node->positions.layout)) < 0)
		return res;
	node_init(node);
	ports_init(node, spa_atob(lookup(info, KEY_SIDECHAIN)));

	/* spa-inspect has no loop, and plays nothing. */
	if (node->main_loop &&
	    !(node->timer = spa_loop_utils_add_timer(node->main_loop, node_poll, node))) {
		res = -errno;
		clear(handle);
	}
	return res;
}

static int enum_interface_info(const struct spa_handle_factory *factory SPA_UNUSED,
                               const struct spa_interface_info **info, uint32_t *index)
{
	static const struct spa_interface_info node_interface = { SPA_TYPE_INTERFACE_Node };

	*info = &node_interface;
	return (*index)++ == 0;
}

SPA_EXPORT int spa_handle_factory_enum(const struct spa_handle_factory **factory, uint32_t *index)
{
	static const struct spa_dict_item items[] = {
		{ SPA_KEY_FACTORY_DESCRIPTION, "Resonance suppression, bass, room and chorus" },
		{ SPA_KEY_FACTORY_USAGE,
		  "[ " SPA_KEY_AUDIO_POSITION "=<channels> ] [ " KEY_SIDECHAIN "=<bool> ]" },
	};
	static const struct spa_dict info = { .n_items = SPA_N_ELEMENTS(items), .items = items };
	static const struct spa_handle_factory effects = {
		.version = SPA_VERSION_HANDLE_FACTORY,
		.name = NODE_FACTORY,
		.info = &info,
		.get_size = get_size,
		.init = init,
		.enum_interface_info = enum_interface_info,
	};

	*factory = &effects;
	return (*index)++ == 0;
}

/* SPDX-License-Identifier: MIT */
/*
 * A smart filter follows the default sink with no help. Otherwise Velour has to be the default sink
 * itself, and stands in for the user's choice: whatever they pick becomes the target of its output,
 * and is handed back when Velour goes.
 */
#include <spa/utils/json.h>

#include "ctl/common/util.h"
#include "ctl/daemon/pipewire/routing.h"

#define NO_TARGET "-1"

static struct object *find_velour(const struct graph *graph)
{
	struct object *sink;

	graph_for_each(sink, graph, KIND_SINK)
		if (sink->controls.found)
			return sink;
	return NULL;
}

static struct object *find_output(const struct object *sink)
{
	struct object *stream;

	if (!sink)
		return NULL;
	graph_for_each(stream, sink->graph, KIND_STREAM)
		if (same(object_get(stream, PW_KEY_NODE_LINK_GROUP),
		         object_get(sink, PW_KEY_NODE_LINK_GROUP)))
			return stream;
	return NULL;
}

static bool is_smart(const struct object *sink)
{
	return sink && object_is(sink, KEY_SMART) && graph_first(sink->graph, KIND_FILTERS);
}

static struct object *usable_device(const struct graph *graph, const char *name)
{
	struct object *sink = graph_sink_named(graph, name);
	const struct route *route = sink_route(sink);

	return sink && !sink->controls.found && !(route && route->unplugged) ? sink : NULL;
}

struct object *output_target(const struct output_memory *memory, const struct graph *graph)
{
	struct object *device = usable_device(graph, graph->context->state->output);

	for (size_t i = 0; !device && i < MAX_EARLIER_DEVICES; i++)
		device = usable_device(graph, memory->earlier[i]);
	return device;
}

struct scene scene_find(struct graph *graph, const struct output_memory *memory)
{
	struct scene scene = { .graph = graph, .sink = find_velour(graph) };

	scene.output = find_output(scene.sink);
	scene.smart = is_smart(scene.sink);
	scene.device = stream_peer(scene.output);
	/* Other smart filters may stand between Velour and the device. */
	if (!scene.sink || is_smart(scene.device))
		scene.device = usable_device(graph, graph->default_sink);

	/* A link that is about to be moved tells nothing. */
	const char *target = scene.output ? scene.output->target_object : NULL;

	if (!scene.smart && same(target, node_name(output_target(memory, graph))) &&
	    !same(target, node_name(scene.device)))
		scene.device = NULL;
	return scene;
}

static void remember_device(struct output_memory *memory, const char *name)
{
	size_t at = 0;

	while (at < MAX_EARLIER_DEVICES - 1 && !same(memory->earlier[at], name))
		at++;
	memmove(memory->earlier[1], memory->earlier[0], at * sizeof(memory->earlier[0]));
	COPY_TEXT(memory->earlier[0], name);
}

static void choose(struct output_memory *memory, const struct graph *graph, const char *name)
{
	const struct host_context *context = graph->context;

	if (name[0])
		remember_device(memory, name);
	if (same(or_else(context->state->output, ""), name))
		return;
	state_set_text(&context->state->output, name[0] ? name : NULL);
	context->events->state_changed(context->data);
}

static int32_t priority(const struct object *sink)
{
	return pw_properties_get_int32(sink->props, PW_KEY_PRIORITY_SESSION, 0);
}

/* Whether the session manager would come to this device by priority alone. */
static bool outranks_all(const struct object *device)
{
	const struct object *other;

	graph_for_each(other, device->graph, KIND_SINK)
		if (other != device && usable_device(device->graph, node_name(other)) &&
		    priority(other) >= priority(device))
			return false;
	return true;
}

/* A mixer names the device by its serial when the user moves Velour's own stream. */
static const struct object *moved_by_hand(const struct scene *scene)
{
	bool moved =
		scene->output && !scene->smart &&
		same(scene->output->target_object, object_get(scene->device, PW_KEY_OBJECT_SERIAL));

	return moved ? scene->device : NULL;
}

void output_observe(struct output_memory *memory, struct graph *graph)
{
	struct scene scene = scene_find(graph, memory);
	const struct object *in_use = usable_device(graph, graph->default_sink);

	if (scene.sink)
		COPY_TEXT(memory->sink, node_name(scene.sink));
	if (scene.device)
		COPY_TEXT(memory->device, node_name(scene.device));
	/* Until it names a default, the session manager may not have loaded the user's choice. */
	if (!graph->default_sink[0])
		return;
	if (!same(graph->configured_sink, memory->sink))
		choose(memory, graph, graph->configured_sink);
	else if (moved_by_hand(&scene))
		choose(memory, graph, node_name(scene.device));

	/* The session manager has a history of choices too, which shows only in what it picks. */
	if (!scene.sink && in_use && !output_target(memory, graph) && !outranks_all(in_use))
		remember_device(memory, node_name(in_use));
}

static void configure_default(struct graph *graph, const char *name)
{
	char quoted[6 * NAME_BYTES], value[sizeof(quoted) + NAME_BYTES];

	if (name && (spa_json_encode_string(quoted, sizeof(quoted), name) >= (int)sizeof(quoted) ||
	             snprintf(value, sizeof(value), "{ \"name\": %s }", quoted) < 0))
		return;
	metadata_set(graph, KIND_DEFAULTS, PW_ID_CORE, KEY_CONFIGURED_SINK, "Spa:String:JSON",
	             name ? value : NULL);
}

/* A sink that stays would be picked again from the history, unless a present device is named. */
static void hand_back(const struct output_memory *memory, struct graph *graph, bool sink_stays)
{
	const char *choice = graph->context->state->output;

	if (sink_stays && !usable_device(graph, choice) && usable_device(graph, memory->device))
		choice = memory->device;
	if (same(graph->configured_sink, memory->sink) ||
	    (sink_stays && same(graph->default_sink, memory->sink) && choice &&
	     !same(graph->configured_sink, choice)))
		configure_default(graph, choice);
}

static void set_smart_disabled(const struct object *sink, bool disabled)
{
	if (sink->smart_disabled != disabled)
		metadata_set(sink->graph, KIND_FILTERS, sink->id, KEY_SMART_DISABLED,
		             "Spa:String:JSON", disabled ? "true" : NULL);
}

static void stand_in(const struct output_memory *memory, const struct scene *scene,
                     bool may_take_over)
{
	const char *target = or_else(node_name(output_target(memory, scene->graph)), NO_TARGET);
	const char *present = scene->output->target_object;
	bool being_moved = present[0] >= '0' && present[0] <= '9' && !moved_by_hand(scene) &&
	                   same(scene->graph->configured_sink, memory->sink) && scene->device;

	if (!same(present, target) && !being_moved)
		metadata_set(scene->graph, KIND_DEFAULTS, scene->output->id, KEY_TARGET_OBJECT,
		             NULL, target);
	else if (may_take_over && !same(scene->graph->configured_sink, memory->sink))
		configure_default(scene->graph, memory->sink);
}

void output_route(const struct output_memory *memory, const struct scene *scene, bool may_take_over)
{
	if (!scene->graph->default_sink[0])
		return;
	if (!scene->sink) {
		hand_back(memory, scene->graph, false);
	} else if (scene->smart) {
		set_smart_disabled(scene->sink, false);
		hand_back(memory, scene->graph, true);
	} else if (scene->output) {
		stand_in(memory, scene, may_take_over);
	}
}

void output_release(const struct output_memory *memory, const struct scene *scene, bool own_filter)
{
	bool stays = scene->sink && !own_filter;

	hand_back(memory, scene->graph, stays);
	if (stays && scene->smart)
		set_smart_disabled(scene->sink, true);
}

/* It does so when any target changes. This key has no say while target.object is set. */
void output_prompt(const struct scene *scene)
{
	if (!scene->output)
		return;
	metadata_set(scene->graph, KIND_DEFAULTS, scene->output->id, KEY_TARGET_NODE, NULL,
	             NO_TARGET);
	metadata_set(scene->graph, KIND_DEFAULTS, scene->output->id, KEY_TARGET_NODE, NULL, NULL);
}

bool output_captures(const struct scene *scene)
{
	if (scene->smart)
		return !scene->sink->smart_disabled;
	return same(scene->graph->default_sink, node_name(scene->sink));
}

/* SPDX-License-Identifier: MIT */
/* PipeWire as a host. Both engines publish the same Props, so this drives either. */
#include <pipewire/impl-module.h>

#include "ctl/common/names.h"
#include "ctl/common/util.h"
#include "ctl/daemon/pipewire/routing.h"
#include "dsp/engine.h"
#include "ladspa/labels.h"
#include "spa-plugin/meters.h"

/* How long streams may take to move, before one that is stuck is given up on. */
#define MOTION_MSEC 2000
/* Nothing tells when WirePlumber has seen a node or a change, so it is given this long. */
#define KEEPSAKE_STEP_MSEC 250
#define RECHECK_MSEC 400
#define MAX_RECHECKS 3

struct pipewire {
	struct host host;
	struct pw_loop *loop;
	struct pw_context *context;
	sd_event_source *source;
	struct graph graph;
	struct output_memory memory;
	struct mirror mirror;
	uint32_t last_device_id;
	bool unsettled;
	unsigned rechecks; /* since all was last as planned, or we last set the default */
	struct timer motion, keepsakes, recheck;
};

static struct pipewire *from_host(const struct host *host)
{
	return SPA_CONTAINER_OF(host, struct pipewire, host);
}

static void notify(void *data)
{
	const struct host_context *context = &((struct pipewire *)data)->host.context;

	context->events->changed(context->data);
}

static void step_keepsakes(void *data)
{
	struct pipewire *self = data;
	struct object *stream;

	if (self->graph.core)
		graph_for_each(stream, &self->graph, KIND_STREAM)
			keepsake_step(stream);
	notify(self);
}

static int on_readable(UNUSED sd_event_source *source, UNUSED int fd, UNUSED uint32_t events,
                       void *data)
{
	struct pipewire *self = data;

	pw_loop_iterate(self->loop, 0);
	if (self->graph.core && self->graph.lost) {
		graph_disconnect(&self->graph);
		mirror_update(&self->mirror, &(struct scene){ 0 });
		self->rechecks = 0;
	}
	notify(self);
	return 0;
}

static void host_connect(struct host *host)
{
	struct pipewire *self = from_host(host);

	if (!self->graph.core)
		graph_connect(&self->graph, self->context, &host->context);
}

static enum host_status host_status(const struct host *host)
{
	const struct graph *graph = &from_host(host)->graph;

	if (!graph->core)
		return HOST_ABSENT;
	if (!graph->known)
		return HOST_CONNECTING;
	return graph->busy ? HOST_BUSY : HOST_READY;
}

static void describe(const struct object *sink, struct device *device)
{
	const struct route *route = sink_route(sink);

	device_describe(device, node_name(sink), object_get(sink, PW_KEY_NODE_DESCRIPTION),
	                route ? route->name : NULL, route ? route->description : NULL);
}

/* The front pair goes first, since that is what the engine processes. */
static void find_layout(const struct object *device, char layout[NAME_BYTES])
{
	static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
	enum {
		MAX_NAME = 8
	};
	const char *at = or_else(object_get(device, "audio.position"), "");
	unsigned front = 0, others = 0;
	char *end = stpcpy(layout, "FL FR");

	for (size_t length; *at; at += length ? length : 1) {
		length = strspn(at, letters);
		if (length == 2 && at[0] == 'F' && (at[1] == 'L' || at[1] == 'R')) {
			front++;
		} else if (length > 0 && length <= MAX_NAME && others < LADSPA_MAX_CHANNELS - 2) {
			*end++ = ' ';
			end = mempcpy(end, at, length);
			others++;
		}
	}
	*(front == 2 && others > 0 ? end : layout) = '\0';
}

static enum flow find_flow(const struct scene *scene)
{
	const struct object *stream;
	bool around = false;

	if (!scene->sink)
		return FLOW_STOPPED;
	if (scene->smart && scene->sink->smart_disabled)
		return FLOW_AROUND;
	if (!stream_peer(scene->output))
		return FLOW_NO_DEVICE;
	graph_for_each(stream, scene->graph, KIND_STREAM) {
		const struct object *peer = stream_peer(stream);

		if (stream->state != PW_NODE_STATE_RUNNING || !peer)
			continue;
		if (peer == scene->sink && peer->state == PW_NODE_STATE_RUNNING)
			return FLOW_PLAYING;
		around |= peer != scene->sink && stream_is_app(stream) && !stream_excluded(stream);
	}
	return around || !output_captures(scene) ? FLOW_AROUND : FLOW_IDLE;
}

static void look_at_velour(const struct scene *scene, struct view *view)
{
	const struct graph *graph = scene->graph;
	const struct object *sink = scene->sink;

	(void)snprintf(view->instance, sizeof(view->instance), "%u/%.20s", graph->cookie,
	               or_else(object_get(sink, PW_KEY_OBJECT_SERIAL), ""));
	view->engine = same(object_get(sink, "velour.engine"), ENGINE_NATIVE) ? ENGINE_NATIVE
	                                                                      : ENGINE_FILTER_CHAIN;
	memcpy(view->values, sink->controls.values, sizeof(view->values));
	view->has_config = true;
	view->rate = graph->forced_rate ? graph->forced_rate : graph->clock_rate;
	if (sink->rate && sink->state == PW_NODE_STATE_RUNNING)
		view->rate = sink->rate;
}

static bool is_released(const struct pipewire *self, const struct scene *scene)
{
	return !(scene->sink && output_captures(scene)) &&
	       !same(self->graph.default_sink, self->memory.sink);
}

static bool is_in_motion(struct pipewire *self, const struct scene *scene)
{
	bool unsettled = scene->device && !apps_settled(scene);

	if (!unsettled)
		timer_stop(&self->motion);
	else if (!self->unsettled)
		timer_start(&self->motion, MOTION_MSEC);
	self->unsettled = unsettled;
	return timer_running(&self->motion) || apps_have_keepsakes(scene->graph);
}

static void host_look(struct host *host, struct view *view)
{
	struct pipewire *self = from_host(host);

	output_observe(&self->memory, &self->graph);

	struct scene scene = scene_find(&self->graph, &self->memory);
	bool captures = scene.sink && output_captures(&scene);

	*view = (struct view){ .flow = find_flow(&scene) };
	if (scene.sink)
		look_at_velour(&scene, view);
	if (scene.device) {
		describe(scene.device, &view->device);
		find_layout(scene.device, view->layout);
	}
	if (!graph_first(&self->graph, KIND_FILTERS))
		COPY_TEXT(view->target, node_name(output_target(&self->memory, &self->graph)));
	view->unmanaged = !graph_first(&self->graph, KIND_DEFAULTS);
	view->routed = captures && scene.device;
	view->in_motion = is_in_motion(self, &scene);
	view->released = is_released(self, &scene) && !apps_have_keepsakes(&self->graph);
}

static bool is_as_planned(const struct pipewire *self, const struct scene *scene,
                          enum intent intent)
{
	if (intent == INTENT_RELEASE)
		return is_released(self, scene);
	if (intent == INTENT_LEAVE || !graph_first(scene->graph, KIND_SINK))
		return true;
	return scene->device && graph_sink_named(scene->graph, scene->graph->default_sink) &&
	       (!scene->sink || (output_captures(scene) && apps_settled(scene)));
}

static void reset_rechecks(struct pipewire *self)
{
	self->rechecks = 0;
	timer_stop(&self->recheck);
}

/*
 * What is still wrong after a while won't come right by waiting. Either we have missed a change of
 * the default, or WirePlumber 0.5 has linked a stale port after a device changed its channels, and
 * given up. The first pause is the wait; each later one follows a try at a cure.
 */
static void recheck(struct pipewire *self, const struct scene *scene, enum intent intent)
{
	if (is_as_planned(self, scene, intent)) {
		reset_rechecks(self);
	} else if (!timer_running(&self->recheck) && self->rechecks <= MAX_RECHECKS) {
		if (self->rechecks > 0) {
			output_prompt(scene);
			graph_reread_defaults(&self->graph);
		}
		if (self->rechecks++ < MAX_RECHECKS)
			timer_start(&self->recheck, (uint64_t)RECHECK_MSEC * self->rechecks);
	}
}

/* A smart filter moves only after the default has. If we heard nothing, the news was lost. */
static void notice_missed_default(struct pipewire *self, const struct scene *scene)
{
	if (!scene->smart || !scene->device || scene->device->id == self->last_device_id)
		return;
	self->last_device_id = scene->device->id;
	if (!same(node_name(scene->device), self->graph.default_sink))
		graph_reread_defaults(&self->graph);
}

static void host_steer(struct host *host, const struct plan *plan)
{
	struct pipewire *self = from_host(host);
	struct scene scene = scene_find(&self->graph, &self->memory);
	bool was_default = same(self->graph.configured_sink, self->memory.sink);

	if (plan->intent == INTENT_ROUTE) {
		apps_route(&scene);
		/* A stream that is called back in the middle of a move can end up linked twice. */
		output_route(&self->memory, &scene,
		             scene.device && !plan->restart_due && !timer_running(&self->motion));
		mirror_update(&self->mirror, &scene);
	} else if (plan->intent == INTENT_RELEASE) {
		output_release(&self->memory, &scene, plan->own_filter);
		apps_release(&scene);
		mirror_release(&self->mirror, &scene);
	} else {
		self->mirror.past =
			scene.sink && output_captures(&scene) ? PAST_APPLIED : PAST_NONE;
		self->unsettled = false;
		timer_stop(&self->motion);
	}
	if (apps_have_keepsakes(&self->graph) && !timer_running(&self->keepsakes))
		timer_start(&self->keepsakes, KEEPSAKE_STEP_MSEC);
	if (was_default != same(self->graph.configured_sink, self->memory.sink))
		reset_rechecks(self);
	recheck(self, &scene, plan->intent);
	notice_missed_default(self, &scene);
}

static int host_write(struct host *host, const float values[VELOUR_N_PARAMS], struct fault *fault)
{
	struct pipewire *self = from_host(host);
	const struct object *sink = scene_find(&self->graph, &self->memory).sink;
	uint8_t buffer[POD_BYTES];
	struct spa_pod_builder builder = SPA_POD_BUILDER_INIT(buffer, sizeof(buffer));

	if (!sink)
		return fault_set(fault, -ESRCH, "Velour has just left PipeWire");
	pw_node_set_param((struct pw_node *)sink->proxy, SPA_PARAM_Props, 0,
	                  pod_controls(&builder, sink->controls.prefix, values));
	graph_sync(&self->graph);
	mirror_disturb(&self->mirror);
	return 0;
}

static int host_each_device(struct host *host, device_visitor *visit, void *data)
{
	const struct object *sink;
	struct device device;
	int res = 0;

	graph_for_each(sink, &from_host(host)->graph, KIND_SINK) {
		describe(sink, &device);
		if (res >= 0 && !sink->controls.found && !object_is(sink, KEY_SMART))
			res = visit(data, &device);
	}
	return res;
}

static int host_each_app(struct host *host, app_visitor *visit, void *data)
{
	const struct object *stream;
	int res = 0;

	graph_for_each(stream, &from_host(host)->graph, KIND_STREAM) {
		const struct object *peer = stream_peer(stream);
		struct app app = {
			.name = stream_app_name(stream),
			.excluded = stream_excluded(stream),
			.through = peer && peer->controls.found,
		};

		if (res >= 0 && stream_is_app(stream))
			res = visit(data, &app);
	}
	return res;
}

static int host_lease_meters(struct host *host)
{
	const struct object *node = graph_first(&from_host(host)->graph, KIND_METERS);
	uint8_t buffer[NAME_BYTES];
	struct spa_pod_builder builder = SPA_POD_BUILDER_INIT(buffer, sizeof(buffer));

	if (!node)
		return -ENOTSUP;
	pw_node_set_param((struct pw_node *)node->proxy, SPA_PARAM_Props, 0,
	                  pod_switch(&builder, METERS_WATCH, true));
	return 0;
}

static void host_free(struct host *host)
{
	struct pipewire *self = from_host(host);

	graph_disconnect(&self->graph);
	timer_free(&self->mirror.timer);
	timer_free(&self->motion);
	timer_free(&self->keepsakes);
	timer_free(&self->recheck);
	sd_event_source_disable_unref(self->source);
	if (self->context)
		pw_context_destroy(self->context);
	if (self->loop) {
		pw_loop_leave(self->loop);
		pw_loop_destroy(self->loop);
	}
	free(self);
	pw_deinit();
}

/* A client's usual config loads audio and real-time modules that a controller has no use for. */
static int open_library(struct pipewire *self)
{
	pw_init(NULL, NULL);
	if (!getenv("PIPEWIRE_DEBUG"))
		pw_log_set_level(SPA_LOG_LEVEL_ERROR);
	self->loop = pw_loop_new(NULL);
	if (!self->loop)
		return -errno;
	pw_loop_enter(self->loop);
	self->context = pw_context_new(
		self->loop,
		pw_properties_new(PW_KEY_CONFIG_NAME, "null", "support.dbus", "false", NULL), 0);
	if (!self->context ||
	    !pw_context_load_module(self->context, "libpipewire-module-protocol-native", NULL,
	                            NULL) ||
	    !pw_context_load_module(self->context, "libpipewire-module-metadata", NULL, NULL))
		return -ENOENT;
	return 0;
}

struct host *pipewire_host_new(const struct host_context *context)
{
	static const struct host_ops ops = {
		.name = "pipewire",
		.needs_filter = true,
		.diverts_apps = true,
		.connect = host_connect,
		.status = host_status,
		.look = host_look,
		.steer = host_steer,
		.write = host_write,
		.each_device = host_each_device,
		.each_app = host_each_app,
		.lease_meters = host_lease_meters,
		.free = host_free,
	};
	struct pipewire *self = calloc(1, sizeof(*self));

	if (!self)
		return NULL;
	self->host = (struct host){ &ops, *context };
	self->mirror.past = PAST_MIRRORED;
	COPY_TEXT(self->memory.sink, "velour");

	/* The server's news goes before calls, so that an answer knows of every earlier change. */
	if (open_library(self) < 0 ||
	    timer_init(&self->mirror.timer, context->loop, notify, self) < 0 ||
	    timer_init(&self->motion, context->loop, notify, self) < 0 ||
	    timer_init(&self->keepsakes, context->loop, step_keepsakes, self) < 0 ||
	    timer_init(&self->recheck, context->loop, notify, self) < 0 ||
	    sd_event_add_io(context->loop, &self->source, pw_loop_get_fd(self->loop), EPOLLIN,
	                    on_readable, self) < 0 ||
	    sd_event_source_set_priority(self->source, SD_EVENT_PRIORITY_IMPORTANT) < 0) {
		host_free(&self->host);
		return NULL;
	}
	return &self->host;
}

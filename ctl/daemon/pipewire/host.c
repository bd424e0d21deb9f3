/* SPDX-License-Identifier: MIT */
/* Both engines publish the same Props, so this drives either. The router makes the links. */
#include "ctl/daemon/pipewire/host.h"

#include <inttypes.h>
#include <math.h>
#include <unistd.h>

#include <spa/utils/string.h>

#include "base/log.h"
#include "ctl/common/paths.h"
#include "ctl/common/process.h"
#include "ctl/common/util.h"
#include "ctl/daemon/pipewire/flow.h"
#include "ctl/daemon/pipewire/instances.h"
#include "ctl/daemon/pipewire/meters.h"
#include "ctl/daemon/pipewire/rate.h"
#include "ctl/daemon/pipewire/router.h"
#include "ctl/daemon/pipewire/spec.h"
#include "ctl/graph/pods.h"
#include "ctl/graph/requests.h"
#include "ctl/graph/topology.h"
#include "settings/value.h"

/* The server holds up our connection until an instance has answered a write. */
#define ANSWER_MSEC 2500
#define REREAD_MSEC 400

struct pipewire {
	struct host host;
	struct registry registry;
	struct instances instances;
	struct router router;
	bool adopted, up;
	/* `down` has switched a foreign Velour off, which is not a setting to save. */
	bool bypassed;
	struct timer answer, reread, arrival;
};

static struct pipewire *from_host(const struct host *host)
{
	return SPA_CONTAINER_OF(host, struct pipewire, host);
}

/* A Velour that runs from a config of the user's own takes the place of all of ours. */
static struct node *find_foreign(const struct graph *graph)
{
	struct node *sink;

	graph_for_each_sink(sink, graph)
		if (sink_is_velour(sink) && !sink_is_instance(sink))
			return sink;
	return NULL;
}

static struct node *foreign_device(struct node *foreign)
{
	struct node *device = graph_trace_first(foreign).device;

	return device ? device : graph_default_device(foreign->object.graph);
}

static struct node *velour_of(const struct pipewire *self, const char *device)
{
	struct node *foreign = find_foreign(&self->registry.graph);
	const struct node *its_device = foreign ? foreign_device(foreign) : NULL;

	if (its_device && same(its_device->name, device))
		return foreign;
	return instances_sink(&self->instances, device);
}

static void host_connect(struct host *host)
{
	registry_connect(&from_host(host)->registry, SERVICE_NAME);
}

static enum host_status host_status(const struct host *host)
{
	const struct registry *registry = &from_host(host)->registry;

	if (!registry->core)
		return HOST_ABSENT;
	if (!registry->known)
		return HOST_CONNECTING;
	return registry->busy ? HOST_BUSY : HOST_READY;
}

/* Without `up`, apps play through a foreign Velour only if the user has arranged it. */
static enum flow idle_flow(const struct pipewire *self, struct node *sink,
                           const struct node *device)
{
	struct node *entry = graph_default_sink(&self->registry.graph, KEY_DEFAULT_SINK);

	if (!graph_trace_first(sink).device && !device->takes_encoded)
		return FLOW_NO_DEVICE;
	if (self->up || sink_is_foreign_smart(sink) || (entry && graph_trace_first(entry).velour))
		return FLOW_IDLE;
	return FLOW_AROUND;
}

static void describe_velour(const struct pipewire *self, const struct node *device,
                            struct device_view *view)
{
	const struct instance *instance = instances_find(&self->instances, device->name);
	struct node *sink = velour_of(self, device->name);

	if (instance) {
		view->problem = instance->problem;
		view->flow = instance->aside || instance->awaits_pcm ? FLOW_ASIDE : FLOW_STOPPED;
	} else if (!sink && self->up && find_foreign(&self->registry.graph)) {
		fault_set(&view->problem, 0,
		          "the Velour from your own config plays to another device");
		view->flow = FLOW_ASIDE;
	} else if (!sink && self->up && sink_is_vacant(device)) {
		fault_set(&view->problem, 0, "nothing is plugged into this output");
		view->flow = FLOW_ASIDE;
	}
	if (!sink || !sink->controls || self->bypassed)
		return;
	snprintf(view->instance, sizeof(view->instance), "%u/%" PRIu64, self->registry.graph.cookie,
	         sink->object.serial);
	view->engine = same(node_get(sink, "velour.engine"), ENGINE_NATIVE) ? ENGINE_NATIVE
	                                                                    : ENGINE_FILTER_CHAIN;
	view->is_foreign = !sink_is_instance(sink);
	view->sound = sink->controls->sound;
	if (!view->problem.text[0] && sink->controls->problem.text[0])
		fault_set(&view->problem, 0, "playing without an impulse response: %s",
		          sink->controls->problem.text);
	view->rate = find_rate(sink, device);
	view->flow = idle_flow(self, sink, device);
}

static void adopt(struct pipewire *self)
{
	struct assignments earlier;

	self->adopted = true;
	assignments_load(&earlier);
	self->up = earlier.up;
	instances_adopt(&self->instances, &earlier);
	assignments_free(&earlier);
}

static void host_read_view(struct host *host, struct view *view)
{
	struct pipewire *self = from_host(host);
	const struct graph *graph = &self->registry.graph;
	const struct node *sink, *default_device = graph_default_device(graph);

	if (!self->adopted)
		adopt(self);
	graph_for_each_sink(sink, graph) {
		const struct route *route = sink_route(sink);
		struct device device;

		if (!sink_is_device(sink) && !instances_find(&self->instances, sink->name))
			continue;
		device_describe(&device, sink->name, node_get(sink, PW_KEY_NODE_DESCRIPTION),
		                route ? route->name : NULL, route ? route->description : NULL);

		struct device_view *added = view_add(view, &device);

		added->is_default = sink == default_device;
		added->volume_db = volume_db(sink_volume(sink));
		describe_velour(self, sink, added);
	}
	flow_complete(view, graph, &host->context->state->apps);
}

static void write_controls(struct pipewire *self, struct node *sink, const float *values,
                           const struct velour_files *files)
{
	registry_set_controls(&self->registry, sink, values, files);
	if (sink->written_cpu_nsec == 0)
		sink->written_cpu_nsec = process_cpu_nsec(node_pid(sink));
}

static int host_write(struct host *host, const char *node, const float values[VELOUR_N_PARAMS],
                      const struct velour_files *files, UNUSED struct fault *fault)
{
	struct node *sink = velour_of(from_host(host), node);

	/* If it has just gone, the next one starts with the new values. */
	if (sink && sink->controls)
		write_controls(from_host(host), sink, values, files);
	if (!timer_running(&from_host(host)->answer))
		timer_start(&from_host(host)->answer, ANSWER_MSEC);
	return 0;
}

static void assign_foreign(struct node *foreign, struct assignments *assignments)
{
	const struct node *sink, *device = foreign_device(foreign);

	graph_for_each_sink(sink, foreign->object.graph)
		if (sink_is_device(sink))
			assignments_add(assignments, sink->name,
			                sink == device ? foreign->object.serial : 0);
}

/*
 * The user may have routed sound into their own Velour, and given it a volume. So it stays where it
 * is, in bypass, until the next velourd gives it its settings again.
 */
static void bypass_foreign(struct pipewire *self, struct node *foreign)
{
	float values[VELOUR_N_PARAMS];
	struct fault fault;

	values_clear(values);
	values[VELOUR_ENABLED] = 0;
	write_controls(self, foreign, values, NULL);
	self->bypassed = true;
	if (runtime_write(RUNTIME_BYPASSED, "", &fault) < 0)
		log_fault(&fault);
	unlink(runtime_path(RUNTIME_CONFIGURED).text);
}

static void host_reconcile(struct host *host, const struct desired *desired,
                           struct progress *progress)
{
	struct pipewire *self = from_host(host);
	const struct graph *graph = &self->registry.graph;
	struct node *foreign = find_foreign(graph);
	bool up = desired->intent == INTENT_UP;
	struct assignments assignments = {
		.up = up,
		.attenuates = desired->attenuates ||
		              (desired->config && config_has_graph(desired->config)),
		.apps = host->context->state->apps,
	};

	progress->settled = true;
	self->bypassed &= !up;
	if (!up && !self->up && !self->instances.first && instances_retire(&self->instances, false))
		return;
	/* WirePlumber 0.4 links nothing if it starts beside a node that is already set up. */
	if (up && !foreign && desired->config && graph->stores[STORE_DEFAULT])
		instances_reconcile(&self->instances, desired, &assignments, progress);
	else
		instances_clear(&self->instances);
	if (up && foreign)
		assign_foreign(foreign, &assignments);

	bool router_done = router_assign(&self->router, &assignments);

	free(assignments.list);
	progress->settled &= instances_retire(&self->instances, router_done);
	progress->settled &= router_done || self->router.failure.text[0];
	if (self->router.failure.text[0])
		progress->failure = self->router.failure;
	self->up = up || !progress->settled;
	if (self->up)
		return;
	router_dismiss(&self->router);
	own_card_remove(&self->instances.card);
	if (foreign)
		bypass_foreign(self, foreign);
}

static int host_admit(struct host *host, const struct config *config, struct fault *fault)
{
	return instances_admit(&from_host(host)->instances, config, fault);
}

static int host_each_app(struct host *host, app_visitor *visit, void *data)
{
	return flow_each_app(&from_host(host)->registry.graph, &host->context->state->apps, visit,
	                     data);
}

static int host_lease_meters(struct host *host, const char *device)
{
	const struct node *sink = velour_of(from_host(host), device);

	return sink ? meters_lease(sink) : -ENOTSUP;
}

static void on_meters(void *data, const struct node *node, const struct spa_pod *props)
{
	const struct pipewire *self = data;
	const struct context *context = self->host.context;
	const struct node *device;
	struct reading reading;

	meters_read(props, &reading);
	graph_for_each_sink(device, &self->registry.graph) {
		const struct node *sink = velour_of(self, device->name);

		if (reading.count > 0 && sink && meters_belong_to(node, sink))
			context->meters(context->data, device->name, reading.meters, reading.count);
	}
}

/* An instance that has not even woken for a write has frozen. */
static void on_no_answer(void *data)
{
	const struct pipewire *self = data;
	const struct node *sink;

	graph_for_each_sink(sink, &self->registry.graph)
		if (sink_is_instance(sink) && sink->written_cpu_nsec != 0 &&
		    sink->written_cpu_nsec == process_cpu_nsec(node_pid(sink)))
			process_kill(node_pid(sink));
}

/*
 * PipeWire tells no one else of a change to metadata that comes while some client is binding it. If
 * that client quits midway, this can last until the session manager restarts. It shows when a
 * stream that has no target is linked to a device other than the one that we take for the default.
 */
static void check_default(struct pipewire *self, const struct link *link)
{
	const struct node *stream = link->node[SPA_DIRECTION_OUTPUT];

	if (link_by_session(link) && stream->role == NODE_PLAYBACK && !stream_own_target(stream) &&
	    graph_trace_first(link->node[SPA_DIRECTION_INPUT]).device !=
	            graph_default_device(&self->registry.graph))
		timer_start(&self->reread, REREAD_MSEC);
}

static void on_reread(void *data)
{
	registry_reread(&((struct pipewire *)data)->registry, STORE_DEFAULT);
}

/* With nothing playing, the only sign is a new device that ought to have become the default. */
static void on_arrival(void *data)
{
	const struct graph *graph = &((struct pipewire *)data)->registry.graph;

	if (graph_device_of_default(graph, KEY_CONFIGURED_SINK) != graph_default_device(graph))
		on_reread(data);
}

static void on_added(void *data, struct object *object)
{
	struct pipewire *self = data;

	if (object->kind == OBJECT_NODE && ((struct node *)object)->role == NODE_SINK &&
	    self->registry.known)
		timer_start(&self->arrival, REREAD_MSEC);
	router_notice(&self->router, object);
	if (object->kind == OBJECT_LINK && self->registry.known)
		check_default(self, (const struct link *)object);
}

static void on_lost(void *data)
{
	struct pipewire *self = data;

	graph_kill_instances(&self->registry.graph);
	own_card_remove(&self->instances.card);
	instances_clear(&self->instances);
}

static void on_changed(void *data)
{
	struct pipewire *self = data;
	struct node *sink;

	if (!self->registry.requesting && timer_running(&self->answer)) {
		timer_stop(&self->answer);
		graph_for_each_sink(sink, &self->registry.graph)
			sink->written_cpu_nsec = 0;
	}
	self->host.context->changed(self->host.context->data);
	if (!self->registry.busy)
		own_card_release_mixers(&self->instances.card);
}

static void host_free(struct host *host)
{
	struct pipewire *self = from_host(host);

	instances_free(&self->instances);
	router_free(&self->router);
	timer_free(&self->answer);
	timer_free(&self->reread);
	timer_free(&self->arrival);
	registry_free(&self->registry);
	free(self);
}

struct host *pipewire_host_new(const struct context *context)
{
	static const struct host_ops ops = {
		.name = "pipewire",
		.needs_config = true,
		.diverts_apps = true,
		.connect = host_connect,
		.status = host_status,
		.read_view = host_read_view,
		.reconcile = host_reconcile,
		.admit = host_admit,
		.write = host_write,
		.each_app = host_each_app,
		.lease_meters = host_lease_meters,
		.free = host_free,
	};
	static const struct registry_events events = {
		.changed = on_changed,
		.added = on_added,
		.lost = on_lost,
		.meters = on_meters,
		.follows_devices = true,
	};
	struct pipewire *self = must(calloc(1, sizeof(*self)));

	self->host = (struct host){ &ops, context };
	if (registry_init(&self->registry, context->loop, &events, self) < 0 ||
	    instances_init(&self->instances, &self->registry, context) < 0 ||
	    router_init(&self->router, &self->registry, context) < 0 ||
	    timer_init(&self->answer, context->loop, on_no_answer, self) < 0 ||
	    timer_init(&self->arrival, context->loop, on_arrival, self) < 0 ||
	    timer_init(&self->reread, context->loop, on_reread, self) < 0) {
		host_free(&self->host);
		return NULL;
	}
	return &self->host;
}

/* SPDX-License-Identifier: MIT */
#include "ctl/daemon/pipewire/instances.h"

#include <math.h>
#include <unistd.h>

#include "base/log.h"
#include "ctl/common/paths.h"
#include "ctl/common/process.h"
#include "ctl/common/util.h"
#include "ctl/daemon/pipewire/spec.h"
#include "ctl/graph/requests.h"
#include "ctl/graph/topology.h"
#include "settings/value.h"

#define START_MSEC 5000
/* A process that lasts less than this has failed, and each further try waits longer. */
#define SHORT_LIFE_USEC (2 * USEC_PER_SEC)
#define RETRY_STEP_MSEC 100
#define MAX_FAILURES 5
/* WirePlumber waits 2 s for a Bluetooth device that changes its profile. */
#define ABSENCE_MSEC 3000
/* How long an empty socket keeps an instance that nothing plays to. */
#define UNUSED_MSEC 1000
/*
 * A combined output of all sinks plays to a new instance too, until the router has cut that link.
 * The instance is kept off its device for this long, so that the sound is not doubled.
 */
#define COMBINE_MSEC 250
/* How long other devices wait for one that plays: for its instance to start, and then to run. */
#define TURN_START_MSEC 1000
#define TURN_RUN_MSEC 300
/* A server that serves the card's old routes for this long has to be told again. */
#define REANNOUNCE_MSEC 300

bool instances_within(struct instances *instances, uint64_t since_usec, uint64_t msec)
{
	uint64_t now = timer_now_usec(), end = since_usec + msec * USEC_PER_MSEC;

	if (now >= end)
		return false;
	if (!timer_running(&instances->timer) || end < instances->wake_usec) {
		instances->wake_usec = end;
		timer_start(&instances->timer, (end - now) / USEC_PER_MSEC + 1);
	}
	return true;
}

const struct instance *instances_find(const struct instances *instances, const char *device)
{
	const struct instance *instance = instances->first;

	while (instance && !same(instance->device, device))
		instance = instance->next;
	return instance;
}

static struct instance *instance_for(struct instances *instances, const char *device)
{
	struct instance **at = &instances->first;

	while (*at && !same((*at)->device, device))
		at = &(*at)->next;
	if (!*at) {
		*at = must(calloc(1, sizeof(**at)));
		COPY_TEXT((*at)->device, device);
	}
	return *at;
}

struct node *instances_sink(const struct instances *instances, const char *device)
{
	const struct instance *instance = instances_find(instances, device);

	return instance ? graph_sink_by_serial(&instances->registry->graph, instance->sink) : NULL;
}

static uint64_t spec_of(const struct node *sink)
{
	return pw_properties_get_uint64(sink->object.props, KEY_SPEC, 0);
}

void instances_adopt(struct instances *instances, const struct assignments *assignments)
{
	const struct graph *graph = &instances->registry->graph;

	for (size_t i = 0; assignments->cookie == graph->cookie && i < assignments->count; i++) {
		const struct node *sink = graph_sink_by_serial(graph, assignments->list[i].sink);

		if (sink && sink_is_instance(sink))
			instance_for(instances, assignments->list[i].device)->sink =
				sink->object.serial;
	}
}

static struct path config_name(const struct instance *instance)
{
	struct path name = path_of("device-%.200s.conf", instance->device);

	for (char *slash; (slash = strchr(name.text, '/'));)
		*slash = '_';
	return name;
}

static void count_failure(struct instance *instance, const char *what)
{
	log_debug("the instance for %s %s", instance->device, what);
	child_kill(&instance->starting);
	instance->retry_usec = timer_now_usec();
	if (++instance->failures < MAX_FAILURES)
		return;
	fault_set(&instance->problem, 0,
	          "the filter keeps stopping; see %s or `journalctl --user -u " UNIT_SERVICE "`",
	          runtime_path(RUNTIME_LOG).text);
	log_fault(&instance->problem);
}

static void start(struct instance *instance, const struct spec *spec, const struct sound *sound)
{
	AUTO_FREE char *text = spec_format(spec, sound);
	struct path name = config_name(instance), path = runtime_path(name.text);
	const char *engine = spec->graph == GRAPH_NATIVE ? ENGINE_NATIVE : ENGINE_FILTER_CHAIN;
	struct fault *fault = &instance->problem;

	log_debug("start an instance for %s, with %u channels", instance->device,
	          spec->layout.count);
	instance->started_usec = timer_now_usec();
	if (engine_check_library(engine, fault) >= 0 &&
	    runtime_write(name.text, text, fault) >= 0 &&
	    child_start(&instance->starting, (char *[]){ "pipewire", "-c", path.text, NULL }, -1,
	                fault) >= 0)
		return;
	log_fault(fault);
	instance->failures = MAX_FAILURES;
}

static struct node *starting_sink(const struct graph *graph, const struct instance *instance)
{
	struct node *sink;

	graph_for_each_sink(sink, graph)
		if (instance->starting.pid && sink_is_instance(sink) &&
		    node_pid(sink) == instance->starting.pid)
			return sink;
	return NULL;
}

static bool is_at_full_volume(const struct node *node)
{
	return node->volume_known && !node->volume_changed && !node->channels.muted;
}

/* The values may have changed since its config was written. */
static bool make_ready(struct registry *registry, const struct node *sink,
                       const struct sound *sound)
{
	const struct node *output = filter_member(sink, NODE_PLAYBACK);
	float changes[VELOUR_N_PARAMS];

	if (!output || !sink->controls || !is_at_full_volume(sink) || !is_at_full_volume(output) ||
	    node_count_ports(sink, SPA_DIRECTION_INPUT) == 0 ||
	    node_count_ports(output, SPA_DIRECTION_OUTPUT) == 0)
		return false;
	if (values_difference(sink->controls->sound.values, sound->values, changes))
		registry_set_controls(registry, sink, changes, NULL);
	return true;
}

static void watch_start(struct instances *instances, struct instance *instance,
                        const struct sound *sound)
{
	const struct node *sink = starting_sink(&instances->registry->graph, instance);

	if (sink && make_ready(instances->registry, sink, sound)) {
		if (instance->ready_usec < instance->started_usec)
			instance->ready_usec = timer_now_usec();
		if (graph_has_combined_output(sink->object.graph) &&
		    instances_within(instances, instance->ready_usec, COMBINE_MSEC))
			return;
		log_debug("assign %s to %s", sink->name, instance->device);
		instance->sink = sink->object.serial;
		child_release(&instance->starting);
	} else if (instance->starting.ended) {
		count_failure(instance, "ended as it started");
	} else if (!instances_within(instances, instance->started_usec, START_MSEC)) {
		count_failure(instance, "did not start in time");
	}
}

/* A card goes with its velourd. That is no reason to interrupt the sound. */
static bool has_lost_card(const struct node *sink, const struct spec *spec)
{
	return pw_properties_get_uint32(sink->object.props, PW_KEY_DEVICE_ID, 0) != spec->card &&
	       !sink_is_fed(sink);
}

/* A device that is running anyway makes its instance run before any app has been moved to it. */
static bool is_playing(const struct node *sink)
{
	return sink->state == PW_NODE_STATE_RUNNING && sink_is_fed(sink);
}

/*
 * The sound is interrupted for as long as the server and the session manager take to move it, and
 * new nodes keep both busy. So an idle device gets its instance after those that play.
 */
static bool must_give_way(struct instances *instances)
{
	for (const struct instance *other = instances->first; other; other = other->next) {
		const struct node *sink = instances_sink(instances, other->device);

		if (other->interrupts &&
		    (other->starting.pid
		             ? instances_within(instances, other->started_usec, TURN_START_MSEC)
		             : sink && !is_playing(sink) &&
		                       instances_within(instances, other->ready_usec,
		                                        TURN_RUN_MSEC)))
			return true;
	}
	return false;
}

static bool is_fed(const struct instances *instances, const struct node *device)
{
	const struct node *sink = instances_sink(instances, device->name);

	return sink_is_fed(device) || (sink && sink_is_fed(sink));
}

/* Returns whether the device has the instance that the spec asks for, or never will. */
static bool run_spec(struct instances *instances, struct instance *instance,
                     const struct spec *spec, const struct sound *sound, bool plays)
{
	const struct node *sink = instances_sink(instances, instance->device);

	if (instance->spec != spec->fingerprint) {
		child_kill(&instance->starting);
		instance->spec = spec->fingerprint;
		instance->failures = 0;
		instance->problem.text[0] = '\0';
	}
	if (instance->sink && !sink) {
		if (timer_now_usec() - instance->started_usec > SHORT_LIFE_USEC)
			instance->failures = 0;
		instance->sink = 0;
		count_failure(instance, "has stopped");
	}
	if (instance->starting.pid)
		watch_start(instances, instance, sound);
	sink = instances_sink(instances, instance->device);
	if (sink && spec_of(sink) == spec->fingerprint && !instance->starting.pid &&
	    !has_lost_card(sink, spec))
		return true;

	uint64_t pause_msec = instance->failures > 1 ? instance->failures * RETRY_STEP_MSEC : 0;

	if (!instance->starting.pid && instance->failures < MAX_FAILURES &&
	    !instances_within(instances, instance->retry_usec, pause_msec) &&
	    (plays || !must_give_way(instances))) {
		instance->interrupts = plays;
		start(instance, spec, sound);
	}
	if (instance->starting.pid)
		instances_within(instances, instance->started_usec, START_MSEC);
	return instance->failures >= MAX_FAILURES;
}

static void step_aside(struct instance *instance, const struct fault *reason)
{
	struct fault problem;

	fault_set(&problem, 0, "Velour leaves this device alone: %s", reason->text);
	if (!same(problem.text, instance->problem.text))
		log_debug("%s: %s", instance->device, problem.text);
	child_kill(&instance->starting);
	instance->problem = problem;
	instance->aside = true;
	instance->sink = instance->spec = 0;
}

/* A device keeps that set-up after the stream has ended. */
static void follow_passthrough(struct instance *instance, bool is_on)
{
	if (instance->awaits_pcm)
		instance->problem.text[0] = '\0';
	instance->awaits_pcm = is_on && instance->spec == 0;
	if (instance->awaits_pcm)
		fault_set(&instance->problem, 0,
		          "this device is set up for passthrough; Velour starts with its next "
		          "ordinary sound");
}

static void reconcile_device(struct instances *instances, struct node *device,
                             const struct desired *desired, struct progress *progress)
{
	struct instance *instance = instance_for(instances, device->name);
	const struct route *route = sink_route(device);
	struct spec spec = {
		.config = desired->config,
		.device = device->name,
		.route = route ? route->name : "",
		.description = or_else(node_get(device, PW_KEY_NODE_DESCRIPTION), device->name),
		.quantum_limit = device->object.graph->quantum_limit,
		.card = own_card_id(&instances->card),
		.media_class = spec_media_class(device->object.graph),
	};
	struct fault reason;

	instance->absent_since_usec = 0;
	node_channel_map(device_entry(device), SPA_DIRECTION_INPUT, &spec.layout);
	follow_passthrough(instance, spec.layout.count == 0 &&
	                                     (device->takes_encoded || sink_is_fed(device)));
	/* Without passthrough, the session manager has yet to give it its ports. */
	if (spec.layout.count == 0) {
		progress->settled &= instance->spec != 0 || instance->awaits_pcm ||
		                     graph_default_device(device->object.graph) != device;
		return;
	}
	if (config_check_device(desired->config, device, &reason) < 0 ||
	    spec_complete(&spec, &reason) < 0) {
		step_aside(instance, &reason);
		return;
	}
	instance->aside = false;
	progress->settled &= run_spec(instances, instance, &spec,
	                              desired->sound_for(desired->data, device->name),
	                              is_fed(instances, device));
	if (instance->failures >= MAX_FAILURES) {
		progress->failure = instance->problem;
		progress->config_failed |= instance->sink != 0;
	}
}

static void remove_instance(struct instance **at)
{
	struct instance *instance = *at;

	*at = instance->next;
	child_kill(&instance->starting);
	unlink(runtime_path(config_name(instance).text).text);
	free(instance);
}

/* An app on its way from the device to the instance feeds neither for a moment. */
static bool is_played_to(struct instances *instances, const struct node *device)
{
	const struct instance *instance = instances_find(instances, device->name);

	if (is_fed(instances, device)) {
		instance_for(instances, device->name)->unused_since_usec = 0;
		return true;
	}
	if (instance && instance->unused_since_usec == 0)
		instance_for(instances, device->name)->unused_since_usec = timer_now_usec();
	return instance && instances_within(instances, instance->unused_since_usec, UNUSED_MSEC);
}

/* An empty socket gets an instance only while an app insists on playing to it. */
static bool is_served(struct instances *instances, const struct desired *desired,
                      const struct node *sink)
{
	if (sink_is_vacant(sink) && !is_played_to(instances, sink))
		return false;
	return sink_is_device(sink) || (sink->described && !sink_is_velour(sink) &&
	                                target_names(config_target(desired->config), sink));
}

/* An instance waits for its device for a while, since a headset comes back with a new profile. */
static void forget_absent(struct instances *instances, const struct desired *desired)
{
	for (struct instance **at = &instances->first, *instance; (instance = *at);) {
		const struct node *device =
			graph_sink_named(&instances->registry->graph, instance->device);

		if (device && is_served(instances, desired, device)) {
			at = &instance->next;
			continue;
		}
		if (instance->absent_since_usec == 0)
			instance->absent_since_usec = timer_now_usec();
		child_kill(&instance->starting);
		if (!device &&
		    instances_within(instances, instance->absent_since_usec, ABSENCE_MSEC))
			at = &instance->next;
		else
			remove_instance(at);
	}
}

static void reconcile_devices(struct instances *instances, bool playing,
                              const struct desired *desired, struct progress *progress)
{
	struct node *sink;

	graph_for_each_sink(sink, &instances->registry->graph)
		if (is_fed(instances, sink) == playing && is_served(instances, desired, sink))
			reconcile_device(instances, sink, desired, progress);
}

void instances_reconcile(struct instances *instances, const struct desired *desired,
                         struct assignments *assignments, struct progress *progress)
{
	own_card_update(&instances->card, instances->registry);
	if (instances->card.announced_usec &&
	    !instances_within(instances, instances->card.announced_usec, REANNOUNCE_MSEC))
		own_card_end_wait(&instances->card);
	progress->settled &= !own_card_is_pending(&instances->card);
	if (!own_card_is_pending(&instances->card)) {
		reconcile_devices(instances, true, desired, progress);
		reconcile_devices(instances, false, desired, progress);
	}
	forget_absent(instances, desired);
	for (const struct instance *instance = instances->first; instance;
	     instance = instance->next)
		if (instance->sink || instance->aside || instance->failures >= MAX_FAILURES)
			assignments_add(assignments, instance->device, instance->sink);
}

void instances_clear(struct instances *instances)
{
	instances->card.announced_usec = 0;
	while (instances->first)
		remove_instance(&instances->first);
}

int instances_init(struct instances *instances, struct registry *registry,
                   const struct context *context)
{
	*instances = (struct instances){ .registry = registry };
	return timer_init(&instances->timer, context->loop, context->changed, context->data);
}

void instances_free(struct instances *instances)
{
	instances_clear(instances);
	own_card_remove(&instances->card);
	timer_free(&instances->timer);
}

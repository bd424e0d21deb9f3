/* SPDX-License-Identifier: MIT */
/* The links are made here, since a session manager would not aim a recorder at a filter. */
#include <pipewire/filter.h>
#include <pipewire/impl-module.h>
#include <spa/utils/ringbuffer.h>

#include "ctl/cli/full/tap.h"
#include "ctl/common/timer.h"
#include "ctl/common/util.h"
#include "ctl/graph/registry.h"
#include "ctl/graph/requests.h"
#include "ctl/graph/topology.h"

#define RING_FRAMES 65536
#define WAIT_USEC (50 * USEC_PER_MSEC)
#define START_USEC (3 * USEC_PER_SEC)

struct pipewire_tap {
	struct tap tap;
	sd_event *loop;
	struct registry registry;
	struct pw_filter *filter;
	struct spa_hook listener;
	uint64_t sink; /* its serial */
	void *ports[VELOUR_MAX_CHANNELS];
	struct spa_ringbuffer ring;
	float *samples;
};

static void on_process(void *data, struct spa_io_position *position)
{
	struct pipewire_tap *self = data;
	uint32_t at, frames = (uint32_t)position->clock.duration,
		     channels = self->tap.layout.channels;

	if ((uint32_t)spa_ringbuffer_get_write_index(&self->ring, &at) + frames > RING_FRAMES)
		return;
	for (uint32_t c = 0; c < channels; c++) {
		const float *in = pw_filter_get_dsp_buffer(self->ports[c], frames);

		for (uint32_t i = 0; i < frames; i++)
			self->samples[(at + i) % RING_FRAMES * channels + c] = in ? in[i] : 0;
	}
	spa_ringbuffer_write_update(&self->ring, (int32_t)(at + frames));
}

static int tap_read(struct tap *tap, float *frames, uint32_t max)
{
	struct pipewire_tap *self = (struct pipewire_tap *)tap;
	uint32_t at, size = tap->layout.channels * (uint32_t)sizeof(float);
	bool is_behind = (uint32_t)spa_ringbuffer_get_read_index(&self->ring, &at) >= max;

	if (sd_event_run(self->loop, is_behind ? 0 : WAIT_USEC) < 0 ||
	    !graph_sink_by_serial(&self->registry.graph, self->sink))
		return -ENODEV;

	uint32_t count = SPA_MIN((uint32_t)spa_ringbuffer_get_read_index(&self->ring, &at), max);

	spa_ringbuffer_read_data(&self->ring, self->samples, RING_FRAMES * size,
	                         at % RING_FRAMES * size, frames, count * size);
	spa_ringbuffer_read_update(&self->ring, (int32_t)(at + count));
	return (int)count;
}

static void drop_filter(void *data)
{
	struct pipewire_tap *self = data;

	if (self->filter)
		pw_filter_destroy(self->filter);
	self->filter = NULL;
}

static void tap_free(struct tap *tap)
{
	struct pipewire_tap *self = (struct pipewire_tap *)tap;

	drop_filter(self);
	registry_free(&self->registry);
	sd_event_unref(self->loop);
	free(self->samples);
	free(self);
}

static struct node *find_velour(const struct graph *graph, const char *id)
{
	struct node *sink;

	graph_for_each_sink(sink, graph) {
		const struct node *device =
			sink_is_velour(sink) ? graph_trace_first(sink).device : NULL;
		size_t length = device ? strlen(device->name) : 0;

		if (device && strncmp(id, device->name, length) == 0 &&
		    (id[length] == '\0' || id[length] == ':'))
			return sink;
	}
	return NULL;
}

static int add_filter(struct pipewire_tap *self, const struct node *sink)
{
	static const struct pw_filter_events events = { PW_VERSION_FILTER_EVENTS,
		                                        .process = on_process };
	const char *names[MAX_PORTS];
	struct channel_map map;

	node_channel_map(sink, SPA_DIRECTION_INPUT, &map);
	for (uint32_t c = 0; c < map.count; c++)
		names[c] = map.name[c];
	if (map.count == 0 || velour_layout_parse(&self->tap.layout, names, map.count) < 0)
		return -EINVAL;
	self->sink = sink->object.serial;
	self->samples = must(calloc((size_t)RING_FRAMES * map.count, sizeof(float)));
	self->filter = must(pw_filter_new(self->registry.core, "velourctl compare",
	                                  pw_properties_new(PW_KEY_NODE_NAME, "velourctl-compare",
	                                                    PW_KEY_NODE_PASSIVE, "true", NULL)));
	pw_filter_add_listener(self->filter, &self->listener, &events, self);
	for (uint32_t c = 0; c < map.count; c++)
		self->ports[c] = must(pw_filter_add_port(
			self->filter, SPA_DIRECTION_INPUT, PW_FILTER_PORT_FLAG_MAP_BUFFERS, 0,
			pw_properties_new(PW_KEY_FORMAT_DSP, "32 bit float mono audio",
		                          PW_KEY_AUDIO_CHANNEL, names[c], NULL),
			NULL, 0));
	return pw_filter_connect(self->filter, PW_FILTER_FLAG_RT_PROCESS, NULL, 0);
}

/* The links go with our node. Returns whether its ports are there yet. */
static bool add_links(struct pipewire_tap *self)
{
	const struct graph *graph = &self->registry.graph;
	const struct node *ours =
		(struct node *)graph_find(graph, pw_filter_get_node_id(self->filter), OBJECT_NODE);
	const struct node *sink = graph_sink_by_serial(graph, self->sink);
	uint32_t channels = self->tap.layout.channels;

	if (!ours || !sink || node_count_ports(ours, SPA_DIRECTION_INPUT) < channels ||
	    node_count_ports(sink, SPA_DIRECTION_OUTPUT) < channels)
		return false;
	for (uint32_t c = 0; c < channels; c++)
		registry_link(&self->registry, node_port_at(sink, SPA_DIRECTION_OUTPUT, c),
		              node_port_at(ours, SPA_DIRECTION_INPUT, c), "velour:compare");
	return true;
}

static int start(struct pipewire_tap *self, const char *device)
{
	struct registry *registry = &self->registry;
	uint64_t deadline = timer_now_usec() + START_USEC;
	int res = pw_context_load_module(registry->context, "libpipewire-module-client-node", NULL,
	                                 NULL)
	                  ? registry_connect(registry, "velourctl")
	                  : -ENOPKG;

	while (res >= 0 && timer_now_usec() < deadline) {
		const struct node *sink = registry->known && !self->filter
		                                  ? find_velour(&registry->graph, device)
		                                  : NULL;

		if (self->filter && add_links(self))
			return 0;
		res = sink ? add_filter(self, sink) : sd_event_run(self->loop, WAIT_USEC);
	}
	if (res < 0)
		return res;
	return -ETIMEDOUT;
}

static void on_changed(UNUSED void *data)
{
}

struct tap *tap_pipewire(const char *device, struct fault *fault)
{
	static const struct registry_events events = { .changed = on_changed, .lost = drop_filter };
	struct pipewire_tap *self = must(calloc(1, sizeof(*self)));
	int res;

	self->tap = (struct tap){ .read = tap_read, .free = tap_free };
	if (sd_event_new(&self->loop) < 0)
		abort();
	if ((res = registry_init(&self->registry, self->loop, &events, self)) >= 0 &&
	    (res = start(self, device)) >= 0)
		return &self->tap;
	fault_cannot(fault, res, "measure the sound of", device);
	tap_free(&self->tap);
	return NULL;
}

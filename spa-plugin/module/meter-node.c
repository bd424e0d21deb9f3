/* SPDX-License-Identifier: MIT */
#include "spa-plugin/module/meter-node.h"

#include <math.h>

#include <spa/param/props.h>

#include "spa-plugin/meters.h"
#include "spa-plugin/props.h"

#define PORT_NAME "hold"
/* Each number could be a meter of its own, with a name. */
#define METERS_BYTES (1024 + VELOUR_N_METER_VALUES * 64)

static void add_peak(struct props_writer *writer, const char *name, float peak)
{
	props_add_float(writer, name, fmaxf(20 * log10f(peak), METERS_FLOOR_DBFS));
}

static void add_reading(struct props_writer *writer, const struct reading *reading)
{
	add_peak(writer, METERS_INPUT_LEFT, reading->input_peak[0]);
	add_peak(writer, METERS_INPUT_RIGHT, reading->input_peak[1]);
	add_peak(writer, METERS_OUTPUT_LEFT, reading->output_peak[0]);
	add_peak(writer, METERS_OUTPUT_RIGHT, reading->output_peak[1]);
	props_add_float(writer, METERS_LOAD, reading->load);
	for (const struct velour_meter_info *meter = velour_meter_table; meter->key; meter++) {
		const float *value = &reading->engine.value[meter->first];

		if (meter->label)
			props_add_float(writer, meter->key, *value);
		else
			props_add_curve(writer, meter->key, value, meter->count);
	}
}

static const struct spa_pod *build_meters(const struct meter_node *self, struct spa_pod_builder *b)
{
	struct props_writer writer;

	props_begin(&writer, b);
	props_add_bool(&writer, METERS_WATCH, self->periods_left > 0);
	if (self->periods_left > 0)
		add_reading(&writer, &self->reading);
	return props_end(&writer);
}

static void set_watched(struct meter_node *self, bool on)
{
	struct timespec period = { .tv_nsec = on ? METERS_PERIOD_MS * SPA_NSEC_PER_MSEC : 0 };

	self->reading = (struct reading){ .engine = velour_resting_meters() };
	runner_watch(self->runner, on);
	pw_loop_update_timer(self->loop, self->timer, &period, &period, false);
}

static void publish(void *data, uint64_t expirations)
{
	struct meter_node *self = data;
	uint64_t memory[METERS_BYTES / sizeof(uint64_t)];
	struct spa_pod_builder b = SPA_POD_BUILDER_INIT(memory, sizeof(memory));
	const struct spa_pod *props;

	self->periods_left -= SPA_MIN(expirations, self->periods_left);
	if (self->periods_left > 0)
		runner_read(self->runner, &self->reading);
	else
		set_watched(self, false);
	props = build_meters(self, &b);
	pw_filter_update_params(self->filter, NULL, &props, 1);
}

/* A lease needs no goodbye, so a watcher that is killed leaves nothing running. */
static void renew_lease(struct meter_node *self)
{
	if (self->periods_left == 0)
		set_watched(self, true);
	self->periods_left = METERS_LEASE_MS / METERS_PERIOD_MS;
}

static void on_param_changed(void *data, void *port, uint32_t id, const struct spa_pod *param)
{
	if (port || id != SPA_PARAM_Props || !param)
		return;

	struct props_reader reader = props_open(param);

	for (struct prop prop; props_next(&reader, &prop);)
		if (spa_streq(prop.name, METERS_WATCH) && prop.number > 0)
			renew_lease(data);
}

static struct pw_filter *new_filter(struct pw_core *core, const struct args *args)
{
	const char *sink = pw_properties_get(args->stream[SPA_DIRECTION_INPUT], PW_KEY_NODE_NAME);
	struct pw_properties *props =
		pw_properties_new(PW_KEY_NODE_VIRTUAL, "true", PW_KEY_NODE_WANT_DRIVER, "false",
	                          PW_KEY_NODE_ALWAYS_PROCESS, "false", NULL);

	if (!props)
		return NULL;
	pw_properties_setf(props, PW_KEY_NODE_NAME, "%s" METERS_NODE_SUFFIX, sink);
	return pw_filter_new(core, "Velour meters", props);
}

int meter_node_init(struct meter_node *self, struct pw_core *core, struct runner *runner,
                    const struct args *args)
{
	static const struct pw_filter_events events = {
		.version = PW_VERSION_FILTER_EVENTS,
		.param_changed = on_param_changed,
	};
	uint64_t memory[METERS_BYTES / sizeof(uint64_t)];
	struct spa_pod_builder b = SPA_POD_BUILDER_INIT(memory, sizeof(memory));
	const struct spa_pod *props = build_meters(self, &b);

	self->core = core;
	self->loop = pw_context_get_main_loop(pw_core_get_context(core));
	self->runner = runner;
	self->held_channels = SPA_MIN(args->positions.layout.channels, MAX_HELD_CHANNELS);
	if (!(self->timer = pw_loop_add_timer(self->loop, publish, self)) ||
	    !(self->filter = new_filter(core, args)))
		return -errno;
	pw_filter_add_listener(self->filter, &self->filter_listener, &events, self);
	if (!pw_filter_add_port(self->filter, PW_DIRECTION_OUTPUT, PW_FILTER_PORT_FLAG_MAP_BUFFERS,
	                        0,
	                        pw_properties_new(PW_KEY_FORMAT_DSP, "32 bit float mono audio",
	                                          PW_KEY_PORT_NAME, PORT_NAME, NULL),
	                        NULL, 0))
		return -errno;
	return pw_filter_connect(self->filter, PW_FILTER_FLAG_RT_PROCESS, &props, 1);
}

static struct pw_proxy *new_link(struct meter_node *self, uint32_t sink_id, uint32_t channel)
{
	struct pw_properties *props = pw_properties_new(PW_KEY_LINK_OUTPUT_PORT, PORT_NAME,
	                                                PW_KEY_LINK_PASSIVE, "false", NULL);
	struct pw_proxy *link;

	if (!props)
		return NULL;
	pw_properties_setf(props, PW_KEY_LINK_OUTPUT_NODE, "%u",
	                   pw_filter_get_node_id(self->filter));
	pw_properties_setf(props, PW_KEY_LINK_INPUT_NODE, "%u", sink_id);
	/* By number, since the names of unknown and repeated channels differ between versions. */
	pw_properties_setf(props, PW_KEY_LINK_INPUT_PORT, "%u", channel);
	link = pw_core_create_object(self->core, "link-factory", PW_TYPE_INTERFACE_Link,
	                             PW_VERSION_LINK, &props->dict, 0);
	pw_properties_free(props);
	return link;
}

void meter_node_hold(struct meter_node *self, uint32_t sink_id, bool hold)
{
	for (uint32_t channel = 0; channel < self->held_channels; channel++) {
		struct pw_proxy **link = &self->links[channel];

		if (hold && !*link && self->filter) {
			*link = new_link(self, sink_id, channel);
		} else if (!hold && *link) {
			pw_proxy_destroy(*link);
			*link = NULL;
		}
	}
}

void meter_node_clear(struct meter_node *self)
{
	meter_node_hold(self, SPA_ID_INVALID, false);
	if (self->timer)
		pw_loop_destroy_source(self->loop, self->timer);
	if (self->filter)
		pw_filter_destroy(self->filter);
	*self = (struct meter_node){ 0 };
}

/* SPDX-License-Identifier: MIT */
#include "spa-plugin/module/helper.h"

#include <math.h>

#include <spa/param/props.h>

#include "spa-plugin/meters.h"
#include "spa-plugin/props.h"

#define PORT_NAME "hold"
#define METERS_BYTES 4096

static void add_float(struct spa_pod_builder *b, const char *name, float value)
{
	spa_pod_builder_string(b, name);
	spa_pod_builder_float(b, value);
}

static void add_peak(struct spa_pod_builder *b, const char *name, float peak)
{
	add_float(b, name, fmaxf(20 * log10f(peak), METERS_FLOOR_DBFS));
}

static void add_curve(struct spa_pod_builder *b, const char *name, const float *cells)
{
	spa_pod_builder_string(b, name);
	spa_pod_builder_array(b, sizeof(float), SPA_TYPE_Float, VELOUR_N_CELLS, cells);
}

static void add_reading(struct spa_pod_builder *b, const struct reading *reading)
{
	float hz[VELOUR_N_CELLS];

	for (uint32_t cell = 0; cell < VELOUR_N_CELLS; cell++)
		hz[cell] = velour_cell_hz(cell);
	add_peak(b, METERS_INPUT_LEFT, reading->input_peak[0]);
	add_peak(b, METERS_INPUT_RIGHT, reading->input_peak[1]);
	add_peak(b, METERS_OUTPUT_LEFT, reading->output_peak[0]);
	add_peak(b, METERS_OUTPUT_RIGHT, reading->output_peak[1]);
	add_float(b, METERS_LIMITER, reading->engine.limiter_db);
	add_float(b, METERS_BASS, reading->engine.bass_db);
	add_float(b, METERS_ACTION, reading->engine.action);
	add_float(b, METERS_LOAD, reading->load);
	add_curve(b, METERS_SUPPRESS_FIRST, reading->engine.suppress_db[0]);
	add_curve(b, METERS_SUPPRESS_SECOND, reading->engine.suppress_db[1]);
	add_curve(b, METERS_SUPPRESS_HZ, hz);
}

static const struct spa_pod *build_meters(const struct helper *helper, struct spa_pod_builder *b)
{
	struct spa_pod_frame object, params;

	spa_pod_builder_push_object(b, &object, SPA_TYPE_OBJECT_Props, SPA_PARAM_Props);
	spa_pod_builder_prop(b, SPA_PROP_params, 0);
	spa_pod_builder_push_struct(b, &params);
	spa_pod_builder_string(b, METERS_WATCH);
	spa_pod_builder_bool(b, helper->periods_left > 0);
	if (helper->periods_left > 0)
		add_reading(b, &helper->reading);
	spa_pod_builder_pop(b, &params);
	return spa_pod_builder_pop(b, &object);
}

static void set_watched(struct helper *helper, bool on)
{
	struct timespec period = { .tv_nsec = on ? METERS_PERIOD_MS * SPA_NSEC_PER_MSEC : 0 };

	helper->reading = (struct reading){ 0 };
	helper->probe->watch(helper->probe, on);
	pw_loop_update_timer(helper->loop, helper->timer, &period, &period, false);
}

static void publish(void *data, uint64_t expirations)
{
	struct helper *helper = data;
	uint64_t memory[METERS_BYTES / sizeof(uint64_t)];
	struct spa_pod_builder b = SPA_POD_BUILDER_INIT(memory, sizeof(memory));
	const struct spa_pod *props;

	helper->periods_left -= SPA_MIN(expirations, helper->periods_left);
	if (helper->periods_left > 0)
		helper->probe->read(helper->probe, &helper->reading);
	else
		set_watched(helper, false);
	props = build_meters(helper, &b);
	pw_filter_update_params(helper->filter, NULL, &props, 1);
}

/* A lease needs no goodbye, so a watcher that is killed leaves nothing running. */
static void take_request(void *data, const char *name, float value)
{
	struct helper *helper = data;

	if (!spa_streq(name, METERS_WATCH) || value == 0)
		return;
	if (helper->periods_left == 0)
		set_watched(helper, true);
	helper->periods_left = METERS_LEASE_MS / METERS_PERIOD_MS;
}

static void on_param_changed(void *data, void *port, uint32_t id, const struct spa_pod *param)
{
	if (!port && id == SPA_PARAM_Props && param)
		props_for_each(param, take_request, data);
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

int helper_init(struct helper *helper, struct pw_core *core, struct probe *probe,
                const struct args *args)
{
	static const struct pw_filter_events events = {
		.version = PW_VERSION_FILTER_EVENTS,
		.param_changed = on_param_changed,
	};
	uint64_t memory[METERS_BYTES / sizeof(uint64_t)];
	struct spa_pod_builder b = SPA_POD_BUILDER_INIT(memory, sizeof(memory));
	const struct spa_pod *props = build_meters(helper, &b);

	helper->core = core;
	helper->loop = pw_context_get_main_loop(pw_core_get_context(core));
	helper->probe = probe;
	helper->sink_channel = args->layout.name[0];
	if (!(helper->timer = pw_loop_add_timer(helper->loop, publish, helper)) ||
	    !(helper->filter = new_filter(core, args)))
		return -errno;
	pw_filter_add_listener(helper->filter, &helper->filter_listener, &events, helper);
	if (!pw_filter_add_port(helper->filter, PW_DIRECTION_OUTPUT,
	                        PW_FILTER_PORT_FLAG_MAP_BUFFERS, 0,
	                        pw_properties_new(PW_KEY_FORMAT_DSP, "32 bit float mono audio",
	                                          PW_KEY_PORT_NAME, PORT_NAME, NULL),
	                        NULL, 0))
		return -errno;
	return pw_filter_connect(helper->filter, PW_FILTER_FLAG_RT_PROCESS, &props, 1);
}

static struct pw_proxy *new_link(struct helper *helper, uint32_t sink_id)
{
	struct pw_properties *props = pw_properties_new(PW_KEY_LINK_OUTPUT_PORT, PORT_NAME,
	                                                PW_KEY_LINK_PASSIVE, "false", NULL);
	struct pw_proxy *link;

	if (!props)
		return NULL;
	pw_properties_setf(props, PW_KEY_LINK_OUTPUT_NODE, "%u",
	                   pw_filter_get_node_id(helper->filter));
	pw_properties_setf(props, PW_KEY_LINK_INPUT_NODE, "%u", sink_id);
	pw_properties_setf(props, PW_KEY_LINK_INPUT_PORT, "playback_%s", helper->sink_channel);
	link = pw_core_create_object(helper->core, "link-factory", PW_TYPE_INTERFACE_Link,
	                             PW_VERSION_LINK, &props->dict, 0);
	pw_properties_free(props);
	return link;
}

void helper_hold(struct helper *helper, uint32_t sink_id, bool hold)
{
	if (hold && !helper->link && helper->filter) {
		helper->link = new_link(helper, sink_id);
	} else if (!hold && helper->link) {
		pw_proxy_destroy(helper->link);
		helper->link = NULL;
	}
}

void helper_clear(struct helper *helper)
{
	helper_hold(helper, SPA_ID_INVALID, false);
	if (helper->timer)
		pw_loop_destroy_source(helper->loop, helper->timer);
	if (helper->filter)
		pw_filter_destroy(helper->filter);
	*helper = (struct helper){ 0 };
}

/* SPDX-License-Identifier: MIT */
/*
 * Volume keys act on the default sink. If Velour applied that volume, it would multiply with the
 * device's, and vanish with Velour in a crash. So the device alone applies it, and Velour's sink
 * only shows it.
 */
#include <math.h>

#include "ctl/daemon/pipewire/routing.h"

/* See keep_unapplied(). */
#define REPEAT_MSEC 100

static const struct volume *device_volume(const struct object *device)
{
	const struct route *route = sink_route(device);

	return route && route->volume.count > 0 ? &route->volume : &device->volume;
}

static bool volume_equal(const struct volume *a, const struct volume *b)
{
	for (uint32_t c = 0; c < a->count && c < b->count; c++)
		if (a->gains[c] != b->gains[c])
			return false;
	return a->count == b->count && a->mute == b->mute;
}

/* `from` on the channels of `shape`. A channel that it lacks gets its highest gain. */
static struct volume volume_for(const struct volume *shape, const struct volume *from)
{
	struct volume result = *shape;
	float highest = 0;

	for (uint32_t i = 0; i < from->count; i++)
		highest = fmaxf(highest, from->gains[i]);
	for (uint32_t c = 0; c < result.count; c++) {
		result.gains[c] = highest;
		for (uint32_t i = 0; i < from->count; i++)
			if (shape->positions[c] && from->positions[i] == shape->positions[c])
				result.gains[c] = from->gains[i];
	}
	result.mute = from->mute;
	return result;
}

static void send_props(const struct object *node, const struct spa_pod *props)
{
	pw_node_set_param((struct pw_node *)node->proxy, SPA_PARAM_Props, 0, props);
	graph_sync(node->graph);
}

/* A card keeps the volume in its route, where it reaches the hardware's mixer and is saved. */
static void set_device(const struct object *device, const struct volume *volume)
{
	uint8_t buffer[POD_BYTES];
	struct spa_pod_builder builder = SPA_POD_BUILDER_INIT(buffer, sizeof(buffer));
	const struct route *route = sink_route(device);

	if (route && route->volume.count > 0) {
		pw_device_set_param((struct pw_device *)sink_card(device)->proxy, SPA_PARAM_Route,
		                    0, pod_route_volume(&builder, route, volume));
		graph_sync(device->graph);
	} else {
		send_props(device, pod_volume(&builder, volume));
	}
}

/*
 * PipeWire before 0.3.72 applies the sink's volume again whenever someone sets it, even to the same
 * value. Such a report can hide among the answers to our own requests, so each flurry of requests
 * is followed by one more.
 */
static void keep_unapplied(struct mirror *mirror, struct object *sink, const struct volume *shown)
{
	uint8_t buffer[POD_BYTES];
	struct spa_pod_builder builder = SPA_POD_BUILDER_INIT(buffer, sizeof(buffer));

	send_props(sink, pod_show_volume(&builder, sink->volume.count, shown));
	/* A node that has never run may not report it, and its old volume must not pass for a wish.
	 */
	if (shown)
		sink->volume = *shown;
	mirror->sink = sink->volume;
	mirror_disturb(mirror);
}

void mirror_disturb(struct mirror *mirror)
{
	mirror->wrote = true;
	mirror->repeat = true;
	timer_start(&mirror->timer, REPEAT_MSEC);
}

/*
 * A volume that the sink has been applying moves into the device. If it was only shown, either side
 * may have been turned down while no service ran, and the quieter one is the safe one.
 */
static struct volume merge(const struct volume *device, const struct volume *sink, enum past past)
{
	struct volume result = volume_for(device, sink);

	for (uint32_t c = 0; c < result.count; c++)
		result.gains[c] = past == PAST_APPLIED ? result.gains[c] * device->gains[c]
		                                       : fminf(result.gains[c], device->gains[c]);
	result.mute = result.mute || device->mute;
	return result;
}

/* What a new sink starts with, or has restored to it, is nobody's wish: the device leads. */
static void pair(struct mirror *mirror, const struct scene *scene)
{
	struct volume level = *device_volume(scene->device);

	if (mirror->past == PAST_APPLIED || (mirror->past == PAST_MIRRORED && !scene->smart)) {
		level = merge(&level, &scene->sink->volume, mirror->past);
		set_device(scene->device, &level);
	}
	level = volume_for(&scene->sink->volume, &level);
	keep_unapplied(mirror, scene->sink, &level);
	mirror->sink_id = scene->sink->id;
	mirror->device_id = scene->device->id;
}

static void follow(struct mirror *mirror, const struct scene *scene, bool disturbed)
{
	const struct volume *sink = &scene->sink->volume, *device = device_volume(scene->device);
	struct volume shown = volume_for(sink, device);

	if (!volume_equal(sink, &mirror->sink)) {
		struct volume wish = volume_for(device, sink);

		set_device(scene->device, &wish);
		keep_unapplied(mirror, scene->sink, NULL);
	} else if (!volume_equal(device, &mirror->device) && !volume_equal(sink, &shown)) {
		keep_unapplied(mirror, scene->sink, &shown);
	} else if (disturbed) {
		keep_unapplied(mirror, scene->sink, NULL);
	} else if (mirror->repeat && !timer_running(&mirror->timer)) {
		keep_unapplied(mirror, scene->sink, NULL);
		timer_stop(&mirror->timer);
		mirror->repeat = false;
	}
}

void mirror_update(struct mirror *mirror, const struct scene *scene)
{
	if (!scene->sink || !scene->device || scene->sink->volume.count == 0 ||
	    device_volume(scene->device)->count == 0) {
		mirror->sink_id = mirror->device_id = 0;
		mirror->past = PAST_NONE;
		return;
	}

	bool disturbed = scene->sink->reports != mirror->reports && !mirror->wrote;

	mirror->reports = scene->sink->reports;
	mirror->wrote = false;
	if (mirror->sink_id == scene->sink->id && mirror->device_id == scene->device->id)
		follow(mirror, scene, disturbed);
	else
		pair(mirror, scene);
	mirror->device = *device_volume(scene->device);
	mirror->past = PAST_NONE;
}

void mirror_release(struct mirror *mirror, const struct scene *scene)
{
	uint8_t buffer[POD_BYTES];
	struct spa_pod_builder builder = SPA_POD_BUILDER_INIT(buffer, sizeof(buffer));

	if (scene->sink && mirror->sink_id == scene->sink->id)
		send_props(scene->sink, pod_apply_volume(&builder, scene->sink->volume.count));
	mirror->sink_id = mirror->device_id = 0;
}

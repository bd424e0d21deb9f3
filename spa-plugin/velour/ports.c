/* SPDX-License-Identifier: MIT */
/* The node's ports: one channel of 32-bit floats each, as everywhere in PipeWire's graph. */
#include <stdio.h>

#include <spa/node/keys.h>
#include <spa/param/audio/format-utils.h>
#include <spa/utils/keys.h>

#include "spa-plugin/velour/node.h"

#define NAME_BYTES 32

static struct port *find_port(struct node *node, enum spa_direction direction, uint32_t id)
{
	return direction <= SPA_DIRECTION_OUTPUT && id < node->n_ports[direction]
	               ? &node->ports[direction][id]
	               : NULL;
}

static void set_has_format(struct port *port, bool has_format)
{
	port->has_format = has_format;
	port->params[PORT_FORMAT] = SPA_PARAM_INFO(
		SPA_PARAM_Format, has_format ? SPA_PARAM_INFO_READWRITE : SPA_PARAM_INFO_WRITE);
	port->params[PORT_BUFFERS] =
		SPA_PARAM_INFO(SPA_PARAM_Buffers, has_format ? SPA_PARAM_INFO_READ : 0);
}

void ports_init(struct node *node, bool sidechain)
{
	node->n_ports[SPA_DIRECTION_INPUT] =
		node->positions.layout.channels + (sidechain ? SIDE_PORTS : 0);
	node->n_ports[SPA_DIRECTION_OUTPUT] = node->positions.layout.channels;
	for (enum spa_direction direction = 0; direction <= SPA_DIRECTION_OUTPUT; direction++) {
		for (uint32_t id = 0; id < node->n_ports[direction]; id++) {
			struct port *port = &node->ports[direction][id];

			port->direction = direction;
			port->id = id;
			port->params[PORT_ENUM_FORMAT] =
				SPA_PARAM_INFO(SPA_PARAM_EnumFormat, SPA_PARAM_INFO_READ);
			port->params[PORT_IO] = SPA_PARAM_INFO(SPA_PARAM_IO, SPA_PARAM_INFO_READ);
			port->params[PORT_LATENCY] =
				SPA_PARAM_INFO(SPA_PARAM_Latency, SPA_PARAM_INFO_READWRITE);
			set_has_format(port, false);
		}
	}
}

static void emit_port_info(struct node *node, struct port *port)
{
	static const char *const side_names[SIDE_PORTS] = { "FL", "FR" };
	uint32_t channels = node->positions.layout.channels;
	bool is_side = port->id >= channels;
	const char *channel =
		is_side ? side_names[port->id - channels] : node->positions.name[port->id];
	const char *role = port->direction == SPA_DIRECTION_INPUT ? "in" : "out";
	char name[NAME_BYTES];
	const struct spa_dict_item items[] = {
		{ SPA_KEY_FORMAT_DSP, "32 bit float mono audio" },
		{ SPA_KEY_AUDIO_CHANNEL, channel },
		{ SPA_KEY_PORT_NAME, name },
	};
	struct spa_port_info info = {
		.change_mask = SPA_PORT_CHANGE_MASK_FLAGS | SPA_PORT_CHANGE_MASK_PROPS |
		               SPA_PORT_CHANGE_MASK_PARAMS,
		.flags = SPA_PORT_FLAG_NO_REF | SPA_PORT_FLAG_DYNAMIC_DATA,
		.props = &SPA_DICT_INIT_ARRAY(items),
		.params = port->params,
		.n_params = N_PORT_PARAMS,
	};

	snprintf(name, sizeof(name), "%s_%s", is_side ? "side" : role, channel);
	spa_node_emit_port_info(&node->hooks, port->direction, port->id, &info);
}

void ports_emit_info(struct node *node)
{
	for (enum spa_direction direction = 0; direction <= SPA_DIRECTION_OUTPUT; direction++)
		for (uint32_t id = 0; id < node->n_ports[direction]; id++)
			emit_port_info(node, &node->ports[direction][id]);
}

void ports_announce_latency(struct node *node)
{
	for (enum spa_direction direction = 0; direction <= SPA_DIRECTION_OUTPUT; direction++)
		for (uint32_t id = 0; id < node->n_ports[direction]; id++)
			node->ports[direction][id].params[PORT_LATENCY].flags ^=
				SPA_PARAM_INFO_SERIAL;
	ports_emit_info(node);
}

/* A port tells of what lies beyond the node's other side, plus our delay. */
static struct spa_latency_info latency_through(const struct node *node, const struct port *port)
{
	enum spa_direction far_side = SPA_DIRECTION_REVERSE(port->direction);
	struct spa_process_latency_info delay = { .rate = node->latency };
	struct spa_latency_info latency;

	spa_latency_info_combine_start(&latency, port->direction);
	for (uint32_t id = 0; id < node->positions.layout.channels; id++)
		if (node->ports[far_side][id].has_latency)
			spa_latency_info_combine(&latency, &node->ports[far_side][id].latency);
	spa_latency_info_combine_finish(&latency);
	spa_process_latency_info_add(&delay, &latency);
	return latency;
}

static struct spa_pod *build_buffers(const struct node *node, struct spa_pod_builder *b)
{
	/* clang-format off */
	return spa_pod_builder_add_object(b, SPA_TYPE_OBJECT_ParamBuffers, SPA_PARAM_Buffers,
		SPA_PARAM_BUFFERS_buffers, SPA_POD_CHOICE_RANGE_Int(2, 1, MAX_BUFFERS),
		SPA_PARAM_BUFFERS_blocks, SPA_POD_Int(1),
		SPA_PARAM_BUFFERS_size, SPA_POD_CHOICE_RANGE_Int(
			(int)(node->max_frames * sizeof(float)), (int)sizeof(float), INT32_MAX),
		SPA_PARAM_BUFFERS_stride, SPA_POD_Int((int)sizeof(float)));
	/* clang-format on */
}

static struct spa_pod *build_io(struct spa_pod_builder *b)
{
	return spa_pod_builder_add_object(b, SPA_TYPE_OBJECT_ParamIO, SPA_PARAM_IO, SPA_PARAM_IO_id,
	                                  SPA_POD_Id(SPA_IO_Buffers), SPA_PARAM_IO_size,
	                                  SPA_POD_Int((int)sizeof(struct spa_io_buffers)));
}

static int build_param(struct node *node, const struct port *port, uint32_t id, uint32_t index,
                       struct spa_pod_builder *b)
{
	struct spa_audio_info_dsp format = { .format = SPA_AUDIO_FORMAT_DSP_F32 };
	struct spa_latency_info latency;

	if ((id == SPA_PARAM_Format || id == SPA_PARAM_Buffers) && !port->has_format)
		return -EIO;
	switch (id) {
	case SPA_PARAM_EnumFormat:
	case SPA_PARAM_Format:
		return index == 0 && spa_format_audio_dsp_build(b, id, &format);
	case SPA_PARAM_Buffers:
		return index == 0 && build_buffers(node, b);
	case SPA_PARAM_IO:
		return index == 0 && build_io(b);
	case SPA_PARAM_Latency:
		latency = index == 0 ? latency_through(node, port) : port->latency;
		return index < (port->has_latency ? 2 : 1) && spa_latency_build(b, id, &latency);
	default:
		return -ENOENT;
	}
}

int port_enum_params(void *object, int seq, enum spa_direction direction, uint32_t port_id,
                     uint32_t id, uint32_t start, uint32_t max, const struct spa_pod *filter)
{
	struct port *port = find_port(object, direction, port_id);

	return port ? node_emit_params(object, port, build_param, seq, id, start, max, filter)
	            : -EINVAL;
}

static int store_link(struct spa_loop *loop SPA_UNUSED, bool async SPA_UNUSED,
                      uint32_t seq SPA_UNUSED, const void *link, size_t size, void *port)
{
	memcpy(&((struct port *)port)->link, link, size);
	return 0;
}

/*
 * Links come and go while other ports play, so the audio thread makes the change, between blocks.
 */
static int set_link(struct node *node, struct port *port, const struct port_link *link)
{
	if (node->data_loop)
		return spa_loop_invoke(node->data_loop, store_link, 0, link, sizeof(*link), true,
		                       port);
	port->link = *link;
	return 0;
}

static int set_format(struct node *node, struct port *port, const struct spa_pod *param)
{
	struct spa_audio_info info = { 0 };

	if (!param)
		set_link(node, port, &(struct port_link){ .io = port->link.io });
	else if (spa_format_parse(param, &info.media_type, &info.media_subtype) < 0 ||
	         info.media_type != SPA_MEDIA_TYPE_audio ||
	         info.media_subtype != SPA_MEDIA_SUBTYPE_dsp ||
	         spa_format_audio_dsp_parse(param, &info.info.dsp) < 0 ||
	         info.info.dsp.format != SPA_AUDIO_FORMAT_DSP_F32)
		return -EINVAL;
	set_has_format(port, param != NULL);
	emit_port_info(node, port);
	return 0;
}

static int set_latency(struct node *node, struct port *port, const struct spa_pod *param)
{
	struct spa_latency_info latency = SPA_LATENCY_INFO(SPA_DIRECTION_REVERSE(port->direction));

	if (param &&
	    (spa_latency_parse(param, &latency) < 0 || latency.direction == port->direction))
		return -EINVAL;
	if (port->has_latency == (param != NULL) &&
	    spa_latency_info_compare(&latency, &port->latency) == 0)
		return 0;
	port->has_latency = param != NULL;
	port->latency = latency;
	ports_announce_latency(node);
	return 0;
}

int port_set_param(void *object, enum spa_direction direction, uint32_t port_id, uint32_t id,
                   uint32_t flags SPA_UNUSED, const struct spa_pod *param)
{
	struct port *port = find_port(object, direction, port_id);

	if (!port)
		return -EINVAL;
	if (id == SPA_PARAM_Format)
		return set_format(object, port, param);
	return id == SPA_PARAM_Latency ? set_latency(object, port, param) : -ENOENT;
}

int port_use_buffers(void *object, enum spa_direction direction, uint32_t port_id,
                     uint32_t flags SPA_UNUSED, struct spa_buffer **buffers, uint32_t n_buffers)
{
	struct port *port = find_port(object, direction, port_id);
	struct port_link link = { .n_buffers = n_buffers };

	if (!port)
		return -EINVAL;
	if (n_buffers > 0 && !port->has_format)
		return -EIO;
	if (n_buffers > MAX_BUFFERS)
		return -ENOSPC;
	link.io = port->link.io;
	for (uint32_t i = 0; i < n_buffers; i++) {
		if (buffers[i]->n_datas < 1)
			return -EINVAL;
		link.buffers[i] = buffers[i];
	}
	return set_link(object, port, &link);
}

int port_set_io(void *object, enum spa_direction direction, uint32_t port_id, uint32_t id,
                void *data, size_t size SPA_UNUSED)
{
	struct port *port = find_port(object, direction, port_id);
	struct port_link link;

	if (!port)
		return -EINVAL;
	if (id != SPA_IO_Buffers)
		return -ENOENT;
	link = port->link;
	link.io = data;
	return set_link(object, port, &link);
}

/*
 * A peer is done with a buffer by the time its turn comes again, so no list of free ones is kept.
 */
int port_reuse_buffer(void *object, uint32_t port_id, uint32_t buffer_id SPA_UNUSED)
{
	return find_port(object, SPA_DIRECTION_OUTPUT, port_id) ? 0 : -EINVAL;
}

/* The samples waiting at an input, or NULL if there are fewer than `frames`. */
static const float *take_input(struct port *port, uint32_t frames)
{
	struct spa_io_buffers *io = port->link.io;

	if (!io || io->status != SPA_STATUS_HAVE_DATA || io->buffer_id >= port->link.n_buffers)
		return NULL;
	io->status = SPA_STATUS_NEED_DATA;
	return glue_input(port->link.buffers[io->buffer_id]->datas, frames);
}

/* Room for `frames` at an output, already marked as filled, or NULL. */
static float *give_output(struct port *port, uint32_t frames)
{
	struct spa_io_buffers *io = port->link.io;

	if (!io || port->link.n_buffers == 0)
		return NULL;
	port->last_buffer = (port->last_buffer + 1) % port->link.n_buffers;

	float *samples = glue_output(port->link.buffers[port->last_buffer]->datas, frames);

	if (samples)
		*io = (struct spa_io_buffers){ SPA_STATUS_HAVE_DATA, port->last_buffer };
	return samples;
}

int ports_process(void *object)
{
	struct node *node = object;
	const struct spa_io_position *position = node->position;
	struct port *inputs = node->ports[SPA_DIRECTION_INPUT];
	struct port *outputs = node->ports[SPA_DIRECTION_OUTPUT];
	uint32_t channels = node->positions.layout.channels, frames;
	struct velour_io io = { 0 };

	if (!position)
		return -EIO;
	frames = (uint32_t)position->clock.duration;
	for (uint32_t c = 0; c < channels; c++) {
		io.in[c] = take_input(&inputs[c], frames);
		io.out[c] = give_output(&outputs[c], frames);
	}
	for (uint32_t id = channels; id < node->n_ports[SPA_DIRECTION_INPUT]; id++)
		io.side[id - channels] = take_input(&inputs[id], frames);
	runner_process(&node->runner, &io, frames, position->clock.rate.denom);
	return SPA_STATUS_NEED_DATA | SPA_STATUS_HAVE_DATA;
}

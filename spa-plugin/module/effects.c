/* SPDX-License-Identifier: MIT */
#include "spa-plugin/module/effects.h"

#include <spa/param/audio/format-utils.h>
#include <spa/utils/result.h>

#include "spa-plugin/props.h"

#define FORMAT_BYTES 256

static int open_window(struct effects *effects, enum spa_direction direction, uint32_t port)
{
	struct window *window = &effects->windows[direction][port];
	struct spa_buffer *buffer = &window->buffer;
	uint64_t memory[FORMAT_BYTES / sizeof(uint64_t)];
	struct spa_pod_builder b = SPA_POD_BUILDER_INIT(memory, sizeof(memory));
	const struct spa_pod *format = spa_format_audio_dsp_build(
		&b, SPA_PARAM_Format, &SPA_AUDIO_INFO_DSP_INIT(.format = SPA_AUDIO_FORMAT_DSP_F32));
	int res;

	*buffer = (struct spa_buffer){ .n_datas = 1, .datas = &window->data };
	res = spa_node_port_set_param(effects->node, direction, port, SPA_PARAM_Format, 0, format);
	if (res >= 0)
		res = spa_node_port_use_buffers(effects->node, direction, port, 0, &buffer, 1);
	if (res >= 0)
		res = spa_node_port_set_io(effects->node, direction, port, SPA_IO_Buffers,
		                           &window->io, sizeof(window->io));
	return res;
}

static int load(struct effects *effects, struct pw_context *context, const char *position)
{
	const struct spa_dict_item items[] = { { SPA_KEY_LIBRARY_NAME, NODE_LIBRARY },
		                               { SPA_KEY_AUDIO_POSITION, position } };
	void *node, *probe;
	int res;

	effects->handle = pw_context_load_spa_handle(context, NODE_FACTORY,
	                                             &SPA_DICT_INIT(items, position ? 2 : 1));
	if (!effects->handle)
		return -errno;
	if ((res = spa_handle_get_interface(effects->handle, SPA_TYPE_INTERFACE_Node, &node)) < 0 ||
	    (res = spa_handle_get_interface(effects->handle, PROBE_INTERFACE, &probe)) < 0)
		return res;
	effects->node = node;
	effects->probe = probe;
	return 0;
}

int effects_init(struct effects *effects, struct pw_context *context, const struct args *args)
{
	uint64_t memory[PARAM_BYTES / sizeof(uint64_t)];
	struct spa_pod_builder b = SPA_POD_BUILDER_INIT(memory, sizeof(memory));
	int res = load(effects, context, pw_properties_get(args->all, SPA_KEY_AUDIO_POSITION));

	if (res < 0) {
		pw_log_error("velour: cannot load " NODE_LIBRARY " (is it in SPA_PLUGIN_DIR?): %s",
		             spa_strerror(res));
		return res;
	}
	effects->channels = args->layout.channels;
	for (uint32_t port = 0; port < effects->channels; port++)
		if ((res = open_window(effects, SPA_DIRECTION_INPUT, port)) < 0 ||
		    (res = open_window(effects, SPA_DIRECTION_OUTPUT, port)) < 0)
			return res;
	return spa_node_set_param(effects->node, SPA_PARAM_Props, 0, props_build(&b, args->values));
}

void effects_clear(struct effects *effects)
{
	if (effects->handle)
		pw_unload_spa_handle(effects->handle);
}

int effects_set_running(struct effects *effects, bool running)
{
	uint32_t command = running ? SPA_NODE_COMMAND_Start : SPA_NODE_COMMAND_Pause;

	return spa_node_send_command(effects->node, &SPA_NODE_COMMAND_INIT(command));
}

static void look_at(struct window *window, const struct spa_buffer *buffer, uint32_t channel)
{
	bool has_channel = buffer && channel < buffer->n_datas;

	window->data = has_channel ? buffer->datas[channel] : (struct spa_data){ 0 };
}

void effects_process(struct effects *effects, const struct spa_buffer *in,
                     const struct spa_buffer *out)
{
	/* Should the node fail, the stream plays nothing rather than an old block. */
	for (uint32_t c = 0; c < out->n_datas; c++)
		out->datas[c].chunk->size = 0;
	for (uint32_t c = 0; c < effects->channels; c++) {
		look_at(&effects->windows[SPA_DIRECTION_INPUT][c], in, c);
		look_at(&effects->windows[SPA_DIRECTION_OUTPUT][c], out, c);
		effects->windows[SPA_DIRECTION_INPUT][c].io.status = SPA_STATUS_HAVE_DATA;
		effects->windows[SPA_DIRECTION_OUTPUT][c].io.status = SPA_STATUS_NEED_DATA;
	}
	spa_node_process(effects->node);
}

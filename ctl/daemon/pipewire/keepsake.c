/* SPDX-License-Identifier: MIT */
#include "ctl/daemon/pipewire/keepsake.h"

#include "base/file.h"
#include "ctl/common/paths.h"
#include "ctl/common/util.h"
#include "ctl/daemon/pipewire/graph.h"

/* The start of the stream's line in WirePlumber's state file, with that file's escapes. */
static struct path line_start(const struct object *stream, const char *end)
{
	static const char *const keys[] = {
		PW_KEY_MEDIA_ROLE, PW_KEY_APP_ID,    PW_KEY_APP_NAME,
		PW_KEY_MEDIA_NAME, PW_KEY_NODE_NAME,
	};
	static const char special[] = " =[]\\", letters[] = "seoc\\";
	char escaped[2 * NAME_BYTES + 1], *to = escaped;
	size_t key = 0;

	while (key + 1 < N_ITEMS(keys) && !object_get(stream, keys[key]))
		key++;

	const char *value = or_else(object_get(stream, keys[key]), "");

	for (size_t i = 0; value[i] && i < NAME_BYTES; i++) {
		const char *found = strchr(special, value[i]);

		if (found) {
			*to++ = '\\';
			*to++ = letters[found - special];
		} else {
			*to++ = value[i];
		}
	}
	*to = '\0';
	return path_of("\nOutput/Audio:%s:%s%s", keys[key], escaped, end);
}

/* WirePlumber 0.4 has a line for each setting, and 0.5 a JSON object for each app. */
static void look_up(const struct object *stream, char output[NAME_BYTES])
{
	bool is_json = graph_first(stream->graph, KIND_FILTERS);
	struct path start = line_start(stream, is_json ? "=" : ":target=");
	AUTO_FREE char *ours = path_in_state("");
	AUTO_FREE char *text = NULL;
	struct fault ignored;

	if (file_read(path_beside(ours, is_json ? "wireplumber/stream-properties"
	                                        : "wireplumber/restore-stream")
	                      .text,
	              &text, &ignored) < 0)
		return;

	char *value = strstr(text, start.text);

	if (!value)
		return;
	value += strlen(start.text);
	value[strcspn(value, "\n")] = '\0';
	if (is_json)
		json_member(value, "target", output);
	else
		copy_text(output, NAME_BYTES, value);
}

const char *keepsake_output(struct object *stream)
{
	struct keepsake *keepsake = &stream->keepsake;

	if (!keepsake->looked_up)
		look_up(stream, keepsake->output);
	keepsake->looked_up = true;
	return keepsake->output;
}

void keepsake_forget(struct keepsake *keepsake)
{
	keepsake->output[0] = '\0';
	keepsake->looked_up = true;
}

void keepsake_start(struct object *stream)
{
	struct keepsake *keepsake = &stream->keepsake;
	struct spa_dict_item props[] = {
		{ "factory.name", "support.node.driver" },
		{ PW_KEY_NODE_NAME, keepsake->output },
	};

	keepsake_free(keepsake);
	keepsake->pointed = false;
	keepsake->stand_in = pw_core_create_object(stream->graph->core, "spa-node-factory",
	                                           PW_TYPE_INTERFACE_Node, PW_VERSION_NODE,
	                                           &SPA_DICT_INIT_ARRAY(props), 0);
}

void keepsake_step(struct object *stream)
{
	struct keepsake *keepsake = &stream->keepsake;
	uint32_t id =
		keepsake->stand_in ? pw_proxy_get_bound_id(keepsake->stand_in) : SPA_ID_INVALID;

	if (keepsake->pointed || id == SPA_ID_INVALID) {
		keepsake_free(keepsake);
		return;
	}
	metadata_set(stream->graph, KIND_DEFAULTS, stream->id, KEY_TARGET_NODE, "Spa:Id",
	             path_of("%u", id).text);
	keepsake->pointed = true;
}

void keepsake_free(struct keepsake *keepsake)
{
	if (keepsake->stand_in)
		pw_proxy_destroy(keepsake->stand_in);
	keepsake->stand_in = NULL;
}

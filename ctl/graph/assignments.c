/* SPDX-License-Identifier: MIT */
#include "ctl/graph/assignments.h"

#include <errno.h>
#include <json.h>

#include "ctl/common/paths.h"
#include "ctl/common/util.h"

void assignments_add(struct assignments *assignments, const char *device, uint64_t sink)
{
	assignments->list = must(reallocarray(assignments->list, assignments->count + 1,
	                                      sizeof(*assignments->list)));

	struct assignment *added = &assignments->list[assignments->count++];

	*added = (struct assignment){ .sink = sink };
	COPY_TEXT(added->device, device);
}

const struct assignment *assignments_find(const struct assignments *assignments, const char *device)
{
	for (size_t i = 0; i < assignments->count; i++)
		if (same(assignments->list[i].device, device))
			return &assignments->list[i];
	return NULL;
}

static void read_members(struct assignments *assignments, json_object *devices, json_object *apps)
{
	json_object_object_foreach(devices, device, sink)
		assignments_add(assignments, device, json_object_get_uint64(sink));
	json_object_object_foreach(apps, app, excluded)
		app_rules_set(&assignments->apps, app, json_object_get_boolean(excluded));
}

int assignments_load(struct assignments *assignments)
{
	json_object *root = json_object_from_file(runtime_path(RUNTIME_ASSIGNMENTS).text);
	json_object *devices = json_object_object_get(root, "devices");
	json_object *apps = json_object_object_get(root, "apps");
	bool whole = json_object_is_type(devices, json_type_object) &&
	             json_object_is_type(apps, json_type_object);

	*assignments = (struct assignments){ 0 };
	if (whole) {
		*assignments = (struct assignments){
			.cookie = (uint32_t)json_object_get_uint64(
				json_object_object_get(root, "cookie")),
			.generation =
				json_object_get_uint64(json_object_object_get(root, "generation")),
			.up = json_object_get_boolean(json_object_object_get(root, "up")),
			.attenuates =
				json_object_get_boolean(json_object_object_get(root, "attenuates")),
		};
		read_members(assignments, devices, apps);
	}
	json_object_put(root);
	return whole ? 0 : -ENOENT;
}

int assignments_save(const struct assignments *assignments, struct fault *fault)
{
	json_object *root = must(json_object_new_object());
	json_object *devices = must(json_object_new_object());
	json_object *apps = must(json_object_new_object());

	json_object_object_add(root, "cookie", json_object_new_uint64(assignments->cookie));
	json_object_object_add(root, "generation", json_object_new_uint64(assignments->generation));
	json_object_object_add(root, "up", json_object_new_boolean(assignments->up));
	json_object_object_add(root, "attenuates",
	                       json_object_new_boolean(assignments->attenuates));
	json_object_object_add(root, "devices", devices);
	json_object_object_add(root, "apps", apps);
	for (size_t i = 0; i < assignments->count; i++)
		json_object_object_add(devices, assignments->list[i].device,
		                       json_object_new_uint64(assignments->list[i].sink));
	for (size_t i = 0; i < assignments->apps.count; i++)
		json_object_object_add(apps, assignments->apps.list[i].name,
		                       json_object_new_boolean(assignments->apps.list[i].excluded));

	int res = runtime_write(RUNTIME_ASSIGNMENTS, json_object_to_json_string(root), fault);

	json_object_put(root);
	return res;
}

void assignments_free(struct assignments *assignments)
{
	free(assignments->list);
	app_rules_free(&assignments->apps);
	*assignments = (struct assignments){ 0 };
}

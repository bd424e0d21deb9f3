/* SPDX-License-Identifier: MIT */
/* Presets by name. */
#include "settings/preset.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

#define SUFFIX ".ini"
#define MAX_NAME_BYTES 200

bool preset_holds(enum velour_param id)
{
	return velour_scope_of(velour_params[id].flags) == VELOUR_SCOPE_PRESET;
}

bool preset_may_bring(enum velour_param id)
{
	return id == VELOUR_LOUDNESS_ENABLED || id == VELOUR_LOUDNESS_REFERENCE;
}

bool preset_brings(const struct preset *preset, enum velour_param id)
{
	return preset_may_bring(id) && preset->values[VELOUR_LOUDNESS_ENABLED] != 0;
}

bool preset_holds_asset(enum velour_asset_id id)
{
	return velour_scope_of(velour_assets[id].flags) == VELOUR_SCOPE_PRESET;
}

void preset_apply_files(const struct preset *preset, struct velour_files *files)
{
	for (enum velour_asset_id id = 0; id < VELOUR_N_ASSETS; id++)
		if (preset_holds_asset(id))
			memcpy(files->path[id], preset->files.path[id], VELOUR_PATH_BYTES);
}

void preset_apply(const struct preset *preset, float values[VELOUR_N_PARAMS])
{
	for (enum velour_param id = 0; id < VELOUR_N_PARAMS; id++)
		if (preset_holds(id) || preset_brings(preset, id))
			values[id] = preset->values[id];
}

bool preset_matches(const struct preset *preset, const float values[VELOUR_N_PARAMS])
{
	for (enum velour_param id = 0; id < VELOUR_N_PARAMS; id++)
		if (preset_holds(id) && velour_param_clamp(id, values[id]) !=
		                                velour_param_clamp(id, preset->values[id]))
			return false;
	return true;
}

/* What is wrong with a name, or NULL. */
static const char *name_flaw(const char *name)
{
	if (!*name)
		return "it is empty";
	if (strpbrk(name, "/\\"))
		return "it is a path";
	if (name[0] == '.')
		return "it starts with a dot";
	if (text_ends_with(name, SUFFIX))
		return "leave out \"" SUFFIX "\"";
	if (strlen(name) > MAX_NAME_BYTES)
		return "it is too long";
	for (size_t length; *name; name += length)
		if ((length = text_printable_length(name)) == 0)
			return "it is not printable UTF-8";
	return NULL;
}

int preset_check_name(const char *name, struct fault *fault)
{
	const char *flaw = name_flaw(name);

	return flaw ? fault_set(fault, -EINVAL, "\"%.80s\" cannot be a preset's name: %s", name,
	                        flaw)
	            : 0;
}

char *preset_resolve(const char *typed)
{
	if (typed[0] == '/' || (!strchr(typed, '/') && !text_ends_with(typed, SUFFIX)))
		return strdup(typed);

	char *folder = getcwd(NULL, 0), *path = folder ? path_format("%s/%s", folder, typed) : NULL;

	free(folder);
	return path;
}

static char *folder_of(bool users)
{
	return users ? path_in_config("presets") : path_in_data("presets");
}

/* The file that a preset of this name would have, for the caller to free. */
static int locate(const char *name, bool users, char **path, struct fault *fault)
{
	int res = preset_check_name(name, fault);
	char *folder = res < 0 ? NULL : folder_of(users);

	*path = folder ? path_format("%s/%s" SUFFIX, folder, name) : NULL;
	free(folder);
	if (*path)
		return 0;
	if (res == 0)
		fault_set(fault, -ENOMEM, "cannot find the folder for presets");
	return res < 0 ? -EINVAL : -ENOMEM;
}

int preset_locate(const char *name, char **path, struct fault *fault)
{
	return locate(name, true, path, fault);
}

/* A broken link counts, so that it gives an error rather than a shipped preset in its place. */
static bool exists(const char *path)
{
	struct stat status;

	return lstat(path, &status) == 0 || (errno != ENOENT && errno != ENOTDIR);
}

static int unknown(const char *name, struct fault *fault)
{
	struct preset_list list;
	const char *nearest = NULL;

	preset_list(&list, fault);
	for (size_t i = 0; i < list.count && !nearest; i++)
		nearest = text_nearest(name, (const char *[]){ list.entries[i].name, NULL });
	if (nearest)
		fault_set(fault, -ENOENT, "no preset is named \"%s\"; the nearest is %s", name,
		          nearest);
	else
		fault_set(fault, -ENOENT,
		          "no preset is named \"%s\"; \"velourctl preset list\" shows them", name);
	preset_list_free(&list);
	return -ENOENT;
}

static int read_preset(const char *path, struct preset *preset, struct fault *fault)
{
	char *text;
	int res = file_read(path, &text, fault);

	if (res >= 0)
		res = preset_parse(path, text, (size_t)res, preset, fault);
	free(text);
	return res;
}

int preset_load(const char *name, struct preset *preset, struct fault *fault)
{
	char *path;

	if (name[0] == '/')
		return read_preset(name, preset, fault);

	int res = locate(name, true, &path, fault);

	if (res < 0 || !exists(path)) {
		free(path);
		res = locate(name, false, &path, fault);
	}
	if (res < 0)
		return res;
	res = exists(path) ? read_preset(path, preset, fault) : unknown(name, fault);
	free(path);
	return res;
}

int preset_save(const char *name, const struct preset *preset, struct fault *fault)
{
	char *path, *old;
	int res = locate(name, true, &path, fault);

	if (res < 0)
		return res;
	(void)file_read(path, &old, fault);

	char *text = preset_rewrite(preset, path, old);

	res = text ? file_write(path, text, strlen(text), fault)
	           : fault_cannot(fault, -ENOMEM, "write", path);
	free(text);
	free(old);
	free(path);
	return res;
}

int preset_delete(const char *name, struct fault *fault)
{
	struct preset shipped;
	char *path;
	int res = locate(name, true, &path, fault);

	if (res < 0)
		return res;
	if (exists(path))
		res = unlink(path) < 0 ? fault_cannot(fault, -errno, "delete", path) : 0;
	else if ((res = preset_load(name, &shipped, fault)) == 0)
		res = fault_set(fault, -EPERM, "\"%s\" comes with Velour and cannot be deleted",
		                name);
	free(path);
	return res;
}

static bool is_listed(const struct preset_list *list, const char *name)
{
	for (size_t i = 0; i < list->count; i++)
		if (strcmp(list->entries[i].name, name) == 0)
			return true;
	return false;
}

/* `file` loses its suffix. */
static int list_file(struct preset_list *list, const char *folder, char *file, bool users)
{
	struct preset_entry *entries;

	if (!text_ends_with(file, SUFFIX))
		return 0;
	file[strlen(file) - strlen(SUFFIX)] = '\0';
	if (name_flaw(file) || (!users && is_listed(list, file)))
		return 0;

	entries = reallocarray(list->entries, list->count + 1, sizeof(*entries));
	if (!entries)
		return -ENOMEM;
	list->entries = entries;

	struct preset_entry *entry = &entries[list->count++];

	*entry = (struct preset_entry){ strdup(file), path_format("%s/%s" SUFFIX, folder, file),
		                        users };
	return entry->name && entry->path ? 0 : -ENOMEM;
}

static int list_folder(struct preset_list *list, bool users, struct fault *fault)
{
	char *folder = folder_of(users);
	DIR *dir = folder ? opendir(folder) : NULL;
	int res = dir || !folder || errno == ENOENT ? 0 : -errno;

	for (struct dirent *file; dir && res == 0 && (file = readdir(dir));)
		if (file->d_type != DT_DIR)
			res = list_file(list, folder, file->d_name, users);
	if (res < 0)
		fault_cannot(fault, res, "list", folder);
	if (dir)
		closedir(dir);
	free(folder);
	return res;
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(((const struct preset_entry *)a)->name,
	              ((const struct preset_entry *)b)->name);
}

int preset_list(struct preset_list *list, struct fault *fault)
{
	int res;

	*list = (struct preset_list){ 0 };
	res = list_folder(list, true, fault);
	if (res == 0)
		res = list_folder(list, false, fault);
	if (res < 0)
		preset_list_free(list);
	else if (list->count > 1)
		qsort(list->entries, list->count, sizeof(*list->entries), compare_names);
	return res;
}

void preset_list_free(struct preset_list *list)
{
	for (size_t i = 0; i < list->count; i++) {
		free(list->entries[i].name);
		free(list->entries[i].path);
	}
	free(list->entries);
	*list = (struct preset_list){ 0 };
}

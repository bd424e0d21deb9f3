/* SPDX-License-Identifier: MIT */
#include "ctl/common/paths.h"

#include <errno.h>
#include <libgen.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "ctl/common/names.h"
#include "ctl/common/util.h"

struct path path_of(const char *format, ...)
{
	struct path path;
	va_list args;

	va_start(args, format);
	int length = vsnprintf(path.text, sizeof(path.text), format, args);
	va_end(args);
	if (length < 0 || (size_t)length >= sizeof(path.text))
		path.text[0] = '\0';
	return path;
}

struct path path_beside(const char *ours, const char *name)
{
	if (!ours)
		return (struct path){ 0 };
	return path_of("%.*s%s", (int)(strlen(ours) - strlen("velour/")), ours, name);
}

/* Only the folder is used: after an upgrade, the link's last part ends in " (deleted)". */
static struct path own_folder(void)
{
	struct path self = { 0 };

	if (readlink("/proc/self/exe", self.text, sizeof(self.text) - 1) < 0)
		return self;
	return path_of("%s", dirname(self.text));
}

static struct path top_folder(void)
{
	struct path folder = own_folder();

	return path_of("%s", dirname(folder.text));
}

bool in_build_tree(void)
{
	return access(path_of("%s/build.ninja", top_folder().text).text, F_OK) == 0;
}

struct path program_path(const char *name)
{
	return path_of("%s/%s", own_folder().text, name);
}

static struct path library_folder(const char *built, const char *installed)
{
	if (in_build_tree())
		return path_of("%s/%s", top_folder().text, built);
	if (VELOUR_LIBDIR[0] == '/')
		return path_of("%s/%s", VELOUR_LIBDIR, installed);
	return path_of("%s/%s/%s", top_folder().text, VELOUR_LIBDIR, installed);
}

static struct path ladspa_folder(void)
{
	return library_folder("ladspa", "ladspa");
}

static struct path spa_folder(void)
{
	return library_folder("spa-plugin", "spa-0.2");
}

static struct path module_folder(void)
{
	return library_folder("spa-plugin/module", "pipewire-0.3");
}

struct path router_path(void)
{
	return path_of("%s/" ROUTER_NAME, library_folder("ctl", "velour").text);
}

struct path engine_library(const char *engine)
{
	if (same(engine, ENGINE_NATIVE))
		return path_of("%s/libpipewire-module-velour.so", module_folder().text);
	return path_of("%s/velour.so", ladspa_folder().text);
}

int engine_check_library(const char *engine, struct fault *fault)
{
	struct path library = engine_library(engine);

	if (access(library.text, R_OK) == 0)
		return 0;
	return fault_set(fault, -ENOPKG, "plugin not found: %s is missing; install Velour again",
	                 library.text);
}

static struct path config_in(char *(*locate)(const char *), const char *engine)
{
	AUTO_FREE char *path =
		locate(path_of("%s.conf", or_else(engine, ENGINE_FILTER_CHAIN)).text);

	return path_of("%s", or_else(path, ""));
}

struct path users_config_path(const char *engine)
{
	return config_in(path_in_config, engine);
}

struct path shipped_config_path(const char *engine)
{
	return config_in(path_in_data, engine);
}

/* A dangling link counts as the user's config: running another in silence would hide it. */
struct path config_path(const char *engine)
{
	struct path users = users_config_path(engine);
	struct stat status;

	return lstat(users.text, &status) == 0 ? users : shipped_config_path(engine);
}

struct path runtime_path(const char *name)
{
	const char *folder = getenv("XDG_RUNTIME_DIR");

	return folder ? path_of("%s/velour/%s", folder, name) : (struct path){ 0 };
}

int runtime_prepare(struct fault *fault)
{
	struct path folder = runtime_path("");

	if (!folder.text[0])
		return fault_set(fault, -ENXIO,
		                 "XDG_RUNTIME_DIR is not set; run this in a login session");
	if (mkdir(folder.text, S_IRWXU) < 0 && errno != EEXIST)
		return fault_set(fault, -errno, "cannot make %s: %s", folder.text, strerror(errno));
	return 0;
}

bool runtime_has(const char *name)
{
	return access(runtime_path(name).text, F_OK) == 0;
}

void runtime_read(const char *name, char *text, size_t size)
{
	AUTO_FREE char *content = NULL;
	struct fault ignored;

	copy_text(text, size,
	          file_read(runtime_path(name).text, &content, &ignored) < 0 ? "" : content);
}

/* Unlike file_write(), this never waits for a disk, even if the folder is on one. */
int runtime_write(const char *name, const char *text, struct fault *fault)
{
	struct path path = runtime_path(name), draft = path_of("%s.new", path.text);
	FILE *file = fopen(draft.text, "we");
	bool written = file && fputs(text, file) >= 0;

	if (!file || fclose(file) != 0 || !written || rename(draft.text, path.text) < 0)
		return fault_cannot(fault, -errno, "write", path.text);
	return 0;
}

/* Each variable replaces PipeWire's own list, so that has to follow ours. */
static void prepend_folder(const char *variable, struct path folder, const char *usual)
{
	if (access(folder.text, F_OK) == 0)
		setenv(variable,
		       path_of("%s:%s", folder.text, or_else(getenv(variable), usual)).text, 1);
}

void export_plugin_folders(void)
{
	prepend_folder("LADSPA_PATH", ladspa_folder(),
	               "/usr/lib64/ladspa:/usr/lib/ladspa:" PIPEWIRE_LIBDIR
	               "/ladspa:" PIPEWIRE_LIBDIR);
	prepend_folder("SPA_PLUGIN_DIR", spa_folder(), PIPEWIRE_SPA_DIR);
	prepend_folder("PIPEWIRE_MODULE_DIR", module_folder(), PIPEWIRE_MODULE_DIR);
}

bool module_is_installed(const char *name)
{
	const char *folder = or_else(getenv("PIPEWIRE_MODULE_DIR"), PIPEWIRE_MODULE_DIR);

	while (*folder) {
		int length = (int)strcspn(folder, ":");

		if (access(path_of("%.*s/%s.so", length, folder, name).text, R_OK) == 0)
			return true;
		folder += length + (folder[length] == ':');
	}
	return false;
}

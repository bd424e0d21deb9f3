/* SPDX-License-Identifier: MIT */
/* preset import: one file of Easy Effects, or all that its folders hold. */
#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "ctl/cli/cli.h"
#include "ctl/common/paths.h"
#include "ir/ir.h"
#include "settings/import/ee.h"

#define MAX_NAMESAKES 100

static const char how_to_stop[] = "\nNothing of Easy Effects was changed. To stop it, run "
				  "`easyeffects --quit` (for the Flatpak,\n"
				  "`flatpak kill com.github.wwmm.easyeffects`), and in its "
				  "preferences switch off starting at\n"
				  "login. Then run `velourctl up --autostart`.\n";

struct importer {
	struct cli *cli;
	json_object *names;   /* ours for each of theirs, in the folder that is being read */
	json_object *blocked; /* its keys are apps */
	unsigned found, failed;
};

/* Names in their files may hold any bytes, which must not reach the terminal. */
__attribute__((format(printf, 1, 2))) static void print_line(const char *format, ...)
{
	struct fault line;
	va_list args;

	va_start(args, format);
	fault_set_list(&line, format, args);
	va_end(args);
	puts(line.text);
}

static bool exists(const char *path)
{
	return lstat(path, &(struct stat){ 0 }) == 0;
}

static bool same_response(const char *path, const struct ir *ir)
{
	AUTO(ir_free) struct ir other = { 0 };
	struct fault ignored;

	return ir_read(&other, path, &ignored) == 0 && other.rate == ir->rate &&
	       other.channels == ir->channels && other.frames == ir->frames &&
	       memcmp((const void *)other.samples, (const void *)ir->samples,
	              ir->frames * ir->channels * sizeof(float)) == 0;
}

/*
 * Copies it to presets/irs, under a name that no other has, and puts the copy's path in its place.
 */
static int keep_response(char path[VELOUR_PATH_BYTES], struct fault *fault)
{
	AUTO(ir_free) struct ir ir = { 0 };
	AUTO_FREE char *folder = path_in_config("presets/irs");
	int res = ir_read(&ir, path, fault);

	for (int count = 1; res == 0 && folder && count <= MAX_NAMESAKES; count++) {
		struct path copy =
			path_of("%s/%s%s", folder, count > 1 ? path_of("%d-", count).text : "",
		                path_name(path));

		text_clean(copy.text + strlen(folder));
		if (exists(copy.text) && !same_response(copy.text, &ir))
			continue;
		if (strlen(copy.text) >= VELOUR_PATH_BYTES)
			return fault_cannot(fault, -ENAMETOOLONG, "write", copy.text);
		res = exists(copy.text) ? 0 : file_copy(path, copy.text, fault);
		copy_text(path, VELOUR_PATH_BYTES, copy.text);
		return res;
	}
	if (res < 0)
		return res;
	return fault_cannot(fault, -EEXIST, "find a name for", path);
}

enum namesake {
	NAME_IS_FREE,
	NAME_HAS_THE_SAME,
	NAME_IS_TAKEN,
};

/* A shipped preset counts too, since the user's own would hide it. */
static enum namesake look_up(const char *name, const struct preset *preset)
{
	struct preset other;
	struct fault ignored;
	int res = preset_load(name, &other, &ignored);

	if (res == -ENOENT)
		return NAME_IS_FREE;
	return res >= 0 && preset_matches(&other, preset->values) &&
	                       same(other.files.path[VELOUR_ASSET_IR],
	                            preset->files.path[VELOUR_ASSET_IR])
	               ? NAME_HAS_THE_SAME
	               : NAME_IS_TAKEN;
}

static int save(struct path *name, bool may_rename, const struct preset *preset,
                struct fault *fault)
{
	struct path wanted = *name;
	enum namesake namesake = look_up(name->text, preset);

	for (int count = 2; may_rename && namesake == NAME_IS_TAKEN && count <= MAX_NAMESAKES;
	     count++) {
		*name = path_of("%s-%d", wanted.text, count);
		namesake = look_up(name->text, preset);
	}
	if (namesake == NAME_IS_TAKEN)
		return fault_set(
			fault, -EEXIST,
			"there is already a preset \"%s\"; give another name after the file",
			name->text);

	int res = namesake == NAME_IS_FREE ? preset_save(name->text, preset, fault) : 0;

	if (res >= 0)
		printf("  %s the preset \"%s\".\n",
		       namesake == NAME_IS_FREE ? "Saved as" : "It is already here as", name->text);
	return res;
}

static struct path stem_of(const char *path)
{
	const char *file = path_name(path);

	return path_of("%.*s", (int)(strlen(file) - strlen(path_suffix(file))), file);
}

/* As near to their name as one of ours may be. */
static struct path name_for(const char *path)
{
	struct path stem = stem_of(path);
	struct fault ignored;

	text_clean(stem.text);
	stem = path_of("%s", stem.text + strspn(stem.text, ". -"));
	for (char *end = stem.text + strlen(stem.text); end > stem.text && end[-1] == ' '; end--)
		end[-1] = '\0';
	return preset_check_name(stem.text, &ignored) == 0 ? stem : path_of("imported");
}

static void collect_blocklist(struct importer *importer, json_object *root)
{
	json_object *list =
		json_object_object_get(json_object_object_get(root, "output"), "blocklist");

	for (size_t i = 0;
	     json_object_is_type(list, json_type_array) && i < json_object_array_length(list);
	     i++) {
		json_object *app = json_object_array_get_idx(list, i);

		if (json_object_get_string_len(app) > 0)
			json_object_object_add(importer->blocked, json_object_get_string(app),
			                       NULL);
	}
}

static int import_preset(struct importer *importer, const char *path, const char *given_name)
{
	AUTO_JSON json_object *root = NULL;
	struct fault *fault = &importer->cli->fault;
	struct path name = given_name ? path_of("%s", given_name) : name_for(path);
	struct preset preset;
	char *response = preset.files.path[VELOUR_ASSET_IR];
	int res;

	if ((res = preset_check_name(name.text, fault)) < 0 ||
	    (res = ee_read_json(path, &root, fault)) < 0)
		return res;
	print_line("%s", path);
	if ((res = ee_convert(root, path, &preset, stdout, fault)) < 0 ||
	    (response[0] && (res = keep_response(response, fault)) < 0) ||
	    (res = save(&name, !given_name, &preset, fault)) < 0)
		return res;
	json_object_object_add(importer->names, stem_of(path).text, json_text(name.text));
	collect_blocklist(importer, root);
	return 0;
}

static int visit_preset(struct importer *importer, const char *path)
{
	return text_same(path_suffix(path), ".json") ? import_preset(importer, path, NULL) : 0;
}

static int visit_input(UNUSED struct importer *importer, const char *path)
{
	print_line("%s", path);
	puts("  Left out: it is for a microphone, and Velour processes only what is played.");
	return 0;
}

static int visit_response(struct importer *importer, const char *path)
{
	char copy[VELOUR_PATH_BYTES];

	COPY_TEXT(copy, path);

	int res = keep_response(copy, &importer->cli->fault);

	if (res == 0)
		printf("The impulse response is kept as %s\n", copy);
	return res;
}

static int visit_binding(struct importer *importer, const char *path)
{
	AUTO_JSON json_object *root = NULL;
	AUTO_JSON json_object *taken = NULL;
	struct cli *cli = importer->cli;

	if (ee_read_json(path, &root, &cli->fault) < 0)
		return -EBADMSG;

	const char *theirs = text_of(root, "preset-name"), *ours = text_of(importer->names, theirs);

	if (!ours[0])
		return fault_set(&cli->fault, -ENOENT,
		                 "%s names the preset \"%s\", which was not imported", path,
		                 theirs);
	if (call(cli, COMMAND, "OfferBinding", &taken, "sss", ours, text_of(root, "device"),
	         text_of(root, "device-profile")) != EXIT_DONE)
		return fault_set(&cli->fault, -EIO, "%s: %s", path, cli->fault.text);
	print_line(json_object_get_boolean(taken)
	                   ? "The device %s gets \"%s\"."
	                   : "The device %s keeps its own settings, and does not get \"%s\".",
	           text_of(root, "device"), ours);
	return 0;
}

static void report_failure(struct importer *importer)
{
	fflush(stdout);
	fprintf(stderr, "velourctl: %s\n", importer->cli->fault.text);
	importer->failed++;
}

static void visit_folder(struct importer *importer, const char *top, const char *name,
                         int (*visit)(struct importer *, const char *))
{
	struct path folder = path_of("%s/%s", top, name);
	struct dirent **files = NULL;
	int count = scandir(folder.text, &files, NULL, alphasort);

	for (int i = 0; i < count; i++) {
		if (files[i]->d_name[0] != '.' && files[i]->d_type != DT_DIR) {
			importer->found++;
			if (visit(importer, path_of("%s/%s", folder.text, files[i]->d_name).text) <
			    0)
				report_failure(importer);
		}
		free(files[i]);
	}
	free(files);
}

static bool has_rule(json_object *apps, const char *name)
{
	json_object *app;

	json_for_each(app, apps)
		if (text_same(text_of(app, "name"), name) && flag_of(app, "has_rule"))
			return true;
	return false;
}

static void exclude_blocked(struct importer *importer)
{
	AUTO_JSON json_object *apps = NULL;
	struct cli *cli = importer->cli;

	json_object_object_foreach(importer->blocked, app, unused) {
		(void)unused;
		if (!apps && call(cli, COMMAND, "ListApps", &apps, "") != EXIT_DONE)
			apps = json_object_new_array();
		if (has_rule(apps, app))
			continue;
		if (call(cli, COMMAND, "ExcludeApp", NULL, "s", app) == EXIT_DONE) {
			print_line("The app \"%s\" is excluded.", app);
			continue;
		}
		fault_set(&cli->fault, 0, "the app \"%s\" was not excluded: %s", app,
		          cli->fault.text);
		report_failure(importer);
	}
}

static int import_all(struct importer *importer)
{
	char *folder;

	for (size_t i = 0; (folder = ee_folder(i)); i++) {
		visit_folder(importer, folder, "output", visit_preset);
		visit_folder(importer, folder, "input", visit_input);
		visit_folder(importer, folder, "irs", visit_response);
		visit_folder(importer, folder, "autoload/output", visit_binding);
		free(folder);
	}
	if (importer->found == 0)
		return fail(importer->cli, EXIT_USAGE,
		            "there are no presets of Easy Effects in ~/.config, ~/.local/share or "
		            "~/.var/app; name a file");
	exclude_blocked(importer);
	fputs(how_to_stop, stdout);
	fflush(stdout);
	return importer->failed ? fail(importer->cli, EXIT_FAILED,
	                               "%u of these could not be brought over; all else was",
	                               importer->failed)
	                        : EXIT_DONE;
}

static int import_one(struct importer *importer)
{
	char **args = importer->cli->args;

	if (import_preset(importer, args[0], args[1]) < 0)
		return EXIT_USAGE;
	json_object_object_foreach(importer->blocked, app, unused) {
		(void)unused;
		print_line("  Its blocklist has \"%s\", which `velourctl app exclude` would keep "
		           "from all presets.",
		           app);
	}
	return EXIT_DONE;
}

int verb_preset_import(struct cli *cli)
{
	AUTO_JSON json_object *names = json_object_new_object();
	AUTO_JSON json_object *blocked = json_object_new_object();
	struct importer importer = { .cli = cli, .names = names, .blocked = blocked };

	return cli->n_args > 0 ? import_one(&importer) : import_all(&importer);
}

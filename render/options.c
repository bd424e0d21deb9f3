/* SPDX-License-Identifier: MIT */
#include "render/options.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "base/file.h"
#include "base/text.h"
#include "render/write/mark.h"
#include "settings/import/apo.h"
#include "settings/import/ee.h"
#include "settings/value.h"

#define SEE_HELP "; see velour-render --help"

static const char usage[] =
	"Usage: velour-render IN OUT [OPTION]...\n"
	"       velour-render IN --plot FILE.svg [OPTION]...\n"
	"\n"
	"Runs Velour's effects over an audio file. OUT is aligned with IN and has its length.\n"
	"Its name gives its type: " OUTPUT_SUFFIXES ".\n"
	"IN may be a video. \"-\" is standard input, or standard output as WAV.\n"
	"\n"
	"  -p, --preset NAME     start from a preset: a name, a file, or Easy Effects' JSON\n"
	"      --eq FILE         correct with an AutoEQ, Equalizer APO or REW file\n"
	"      --ir FILE         convolve with an impulse response, at its own level\n"
	"      --volume DB       the device's volume, for loudness.enabled\n"
	"  -s, --set KEY=VALUE   change a key, such as suppress.depth=6dB; may be repeated\n"
	"      --sidechain FILE  cut IN where FILE has its peaks\n"
	"      --learn           read IN first, list its resonances, and cut them from the start\n"
	"      --tail            let the room ring out past the end of IN\n"
	"  -f, --format FORMAT   24 (the default), 16 or float\n"
	"      --plot FILE.svg   draw the spectra and what the suppressor cut\n"
	"      --force           replace a file that velour-render did not write\n"
	"  -h, --help            show this help\n"
	"      --version         show the version\n"
	"\n"
	"\"velourctl list\" shows the keys, and \"velourctl preset list\" the presets.\n";

enum {
	OPTION_SIDECHAIN = 256,
	OPTION_TAIL,
	OPTION_LEARN,
	OPTION_EQ,
	OPTION_IR,
	OPTION_VOLUME,
	OPTION_PLOT,
	OPTION_FORCE,
	OPTION_VERSION,
};

static const struct option long_options[] = {
	{ "preset", required_argument, NULL, 'p' },
	{ "set", required_argument, NULL, 's' },
	{ "sidechain", required_argument, NULL, OPTION_SIDECHAIN },
	{ "eq", required_argument, NULL, OPTION_EQ },
	{ "ir", required_argument, NULL, OPTION_IR },
	{ "volume", required_argument, NULL, OPTION_VOLUME },
	{ "learn", no_argument, NULL, OPTION_LEARN },
	{ "tail", no_argument, NULL, OPTION_TAIL },
	{ "format", required_argument, NULL, 'f' },
	{ "plot", required_argument, NULL, OPTION_PLOT },
	{ "force", no_argument, NULL, OPTION_FORCE },
	{ "help", no_argument, NULL, 'h' },
	{ "version", no_argument, NULL, OPTION_VERSION },
	{ 0 },
};

static int next_option(int argc, char **argv)
{
	return getopt_long(argc, argv, ":p:s:f:h", long_options, NULL);
}

/* Takes all but --set, which has to wait for the preset. */
static int take_option(int option, const char *word, struct options *options, struct fault *fault)
{
	switch (option) {
	case 'p':
		options->preset = optarg;
		return 0;
	case 's':
		return 0;
	case 'f':
		options->samples = optarg;
		return 0;
	case OPTION_SIDECHAIN:
		options->sidechain = optarg;
		return 0;
	case OPTION_EQ:
		options->eq = optarg;
		return 0;
	case OPTION_IR:
		options->ir = optarg;
		return 0;
	case OPTION_VOLUME:
		options->volume = optarg;
		return 0;
	case OPTION_LEARN:
		options->learn = true;
		return 0;
	case OPTION_TAIL:
		options->tail = true;
		return 0;
	case OPTION_PLOT:
		options->plot = optarg;
		return 0;
	case OPTION_FORCE:
		options->force = true;
		return 0;
	case 'h':
		fputs(usage, stdout);
		return 1;
	case OPTION_VERSION:
		puts("velour-render " VELOUR_VERSION);
		return 1;
	case ':':
		return fault_set(fault, -EINVAL, "%s needs a value" SEE_HELP, word);
	default:
		if (optopt > 0 && optopt < OPTION_SIDECHAIN)
			return fault_set(fault, -EINVAL, "unknown option -%c" SEE_HELP, optopt);
		return fault_set(fault, -EINVAL, "unknown option %s" SEE_HELP, word);
	}
}

static int apply_setting(char *setting, float values[VELOUR_N_PARAMS], struct fault *fault)
{
	char *equals = strchr(setting, '=');
	struct change change;
	int res;

	if (!equals)
		return fault_set(fault, -EINVAL, "--set needs KEY=VALUE, not \"%s\"", setting);
	*equals = '\0';
	setting[strcspn(setting, " ")] = '\0';
	res = change_parse(setting, equals + 1, &change, fault);
	if (res == 0)
		values[change.id] = change_apply(&change, values[change.id]);
	return res;
}

static int load_preset(struct options *options, struct fault *fault)
{
	char *name = preset_resolve(options->preset);
	struct preset preset;
	int res = text_same(path_suffix(options->preset), ".json")
	                  ? ee_load(options->preset, &preset, stderr, fault)
	                  : preset_load(name ? name : options->preset, &preset, fault);

	free(name);
	if (res < 0)
		return res;
	memcpy(options->base, preset.values, sizeof(options->base));
	preset_apply_files(&preset, &options->files);
	return 0;
}

/* What a device would add. */
static int load_correction(struct options *options, struct fault *fault)
{
	struct equaliser eq = { 0 };
	int res = options->eq ? apo_load(options->eq, &eq, stderr, fault) : 0;

	if (res < 0)
		return res;
	equaliser_write(&eq, EQ_OF_DEVICE, options->base);
	if (options->ir && snprintf(options->files.path[VELOUR_ASSET_CORRECTION_IR],
	                            VELOUR_PATH_BYTES, "%s", options->ir) >= VELOUR_PATH_BYTES)
		return fault_cannot(fault, -ENAMETOOLONG, "read", options->ir);
	return 0;
}

static int find_values(int argc, char **argv, struct options *options, struct fault *fault)
{
	velour_param_defaults(options->base);

	int res = options->preset ? load_preset(options, fault) : 0;

	if (res == 0)
		res = load_correction(options, fault);
	memcpy(options->values, options->base, sizeof(options->values));
	if (res == 0 && options->volume)
		res = value_parse(VELOUR_LOUDNESS_VOLUME, options->volume,
		                  &options->values[VELOUR_LOUDNESS_VOLUME], fault);
	if (options->sidechain)
		options->values[VELOUR_SUPPRESS_SIDECHAIN] = 1;

	optind = 0;
	for (int option; res == 0 && (option = next_option(argc, argv)) != -1;)
		if (option == 's' && optarg)
			res = apply_setting(optarg, options->values, fault);
	return res;
}

static bool is_dash(const char *path)
{
	return path && strcmp(path, "-") == 0;
}

/* "-" stands for `fd`, and counts only as a regular file: a socket may well be both ends. */
static bool identify(const char *path, int fd, struct stat *status)
{
	if (is_dash(path))
		return fstat(fd, status) == 0 && S_ISREG(status->st_mode);
	return stat(path, status) == 0;
}

static bool is_same_file(const char *written, const char *other)
{
	struct stat first, second;

	if (!written || !other)
		return false;
	if (!is_dash(written) && strcmp(written, other) == 0)
		return true;
	return identify(written, STDOUT_FILENO, &first) && identify(other, STDIN_FILENO, &second) &&
	       first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static int check_files(struct options *options, struct fault *fault)
{
	const char *const paths[] = { options->output, options->plot, options->input,
		                      options->sidechain, options->ir };
	static const char *const roles[] = { "the output", "the plot", "the input", "the sidechain",
		                             "the impulse response" };

	for (size_t written = 0; written < 2; written++)
		for (size_t other = written + 1; other < N_ITEMS(paths); other++)
			if (is_same_file(paths[written], paths[other]))
				return fault_set(fault, -EINVAL, "%s is both %s and %s",
				                 paths[is_dash(paths[written]) ? other : written],
				                 roles[other], roles[written]);
	if (is_dash(options->input) && is_dash(options->sidechain))
		return fault_set(fault, -EINVAL,
		                 "standard input is both the input and the sidechain");
	if (is_dash(options->output) && isatty(STDOUT_FILENO))
		return fault_set(fault, -EINVAL,
		                 "standard output is a terminal; name a file, or add a pipe");
	/* In "--plot in.wav out.wav", with the picture's name forgotten, this saves in.wav. */
	if (options->plot && !text_same(path_suffix(options->plot), ".svg"))
		return fault_set(fault, -EINVAL, "the plot's name must end in .svg: %s",
		                 options->plot);
	if (!options->output)
		return 0;
	return filetype_choose(options->output, options->samples, &options->format, fault);
}

int options_check_targets(const struct options *options, struct fault *fault)
{
	int res = 0;

	if (options->force)
		return 0;
	if (options->output && !is_dash(options->output))
		res = mark_check(options->output, fault);
	return res == 0 && options->plot ? mark_check(options->plot, fault) : res;
}

int options_parse(int argc, char **argv, struct options *options, struct fault *fault)
{
	int res = 0;

	*options = (struct options){ 0 };
	for (int option; res == 0 && (option = next_option(argc, argv)) != -1;)
		res = take_option(option, argv[optind - 1], options, fault);
	if (res != 0)
		return res;

	int n_files = argc - optind;

	if (n_files > 2)
		return fault_set(fault, -EINVAL, "\"%s\" is one file too many" SEE_HELP,
		                 argv[optind + 2]);
	if (n_files < (options->plot ? 1 : 2))
		return fault_set(fault, -EINVAL, "name an input and an output file" SEE_HELP);
	options->input = argv[optind];
	options->output = argv[optind + 1];

	if ((res = check_files(options, fault)) < 0 ||
	    (res = options_check_targets(options, fault)) < 0)
		return res;
	return find_values(argc, argv, options, fault);
}

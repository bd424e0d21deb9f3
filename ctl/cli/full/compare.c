/* SPDX-License-Identifier: MIT */
/* compare: switches between two sounds at the same loudness. Nothing is saved. */
#include <math.h>
#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include "ctl/cli/cli.h"
#include "ctl/cli/full/loudness.h"
#include "ctl/cli/full/tap.h"
#include "settings/preset.h"
#include "settings/value.h"

#define MATCHES_PER_SECOND 2
#define QUIETEST_LUFS (-70)
#define LEAST_CHANGE_DB 0.1
#define CTRL_KEY(letter) ((letter)&0x1f)

enum side {
	PRESENT,
	OTHER,
	N_SIDES
};

struct comparison {
	struct cli *cli;
	const char *preset_name; /* NULL for the plain sound */
	struct preset preset;
	struct tap *tap;
	uint32_t rate, unmatched_frames;
	struct loudness loudness[N_SIDES];
	double excess_db; /* of the present sound over the other; NAN until it is measured */
	enum side side, wanted;
	bool done;
};

static double trim_db(const struct comparison *c, enum side side)
{
	return isnan(c->excess_db) ? 0 : fmin(0, side == PRESENT ? -c->excess_db : c->excess_db);
}

static int play(const struct comparison *c, enum side side, double db)
{
	return call(c->cli, QUERY, "Audition", NULL, "sa{sd}",
	            side == OTHER ? or_else(c->preset_name, "") : "", side == OTHER ? 2 : 1,
	            velour_params[VELOUR_AUDITION_GAIN].key,
	            fmax(db, velour_params[VELOUR_AUDITION_GAIN].min),
	            velour_params[VELOUR_ENABLED].key, c->preset_name ? 1.0 : 0.0);
}

static void show(const struct comparison *c)
{
	bool in_place = isatty(STDOUT_FILENO);
	const char *name = c->side == PRESENT ? "your present sound"
	                                      : or_else(c->cli->args[0], "the plain sound");

	printf("%s%c: %s", in_place ? "\r\033[K" : "", c->side == PRESENT ? 'A' : 'B', name);
	if (isnan(c->excess_db))
		printf(" (play something, so that the two can be matched)");
	else if (trim_db(c, c->side) < 0)
		printf(", turned down by %.1f dB", -trim_db(c, c->side));
	fputs(in_place ? "" : "\n", stdout);
	fflush(stdout);
}

static int read_sounds(const struct comparison *c, struct sound sounds[N_SIDES])
{
	int code = get_values(c->cli, sounds[PRESENT].values);

	sounds[OTHER] = sounds[PRESENT];
	sounds[OTHER].values[VELOUR_ENABLED] = c->preset_name ? 1 : 0;
	if (c->preset_name) {
		preset_apply(&c->preset, sounds[OTHER].values);
		preset_apply_files(&c->preset, &sounds[OTHER].files);
	}
	return code;
}

/* Silence leaves the match as it was. The settings may be changed from elsewhere meanwhile. */
static int match(struct comparison *c)
{
	double present = loudness_read(&c->loudness[PRESENT]),
	       other = loudness_read(&c->loudness[OTHER]);
	struct sound sounds[N_SIDES] = { 0 };
	int code = read_sounds(c, sounds);

	c->unmatched_frames = 0;
	if (code != EXIT_DONE)
		return code;
	for (enum side side = 0; side < N_SIDES; side++)
		velour_set(c->loudness[side].engine, sounds[side].values);

	bool moved = fmax(present, other) > QUIETEST_LUFS && isfinite(present - other) &&
	             !(fabs(present - other - c->excess_db) < LEAST_CHANGE_DB);

	if (moved) {
		c->excess_db = present - other;
		show(c);
	}
	return play(c, c->side, trim_db(c, c->side));
}

static void read_key(struct comparison *c)
{
	char key = 'q';

	if (poll(&(struct pollfd){ STDIN_FILENO, POLLIN, 0 }, 1, 0) <= 0)
		return;
	if (read(STDIN_FILENO, &key, 1) <= 0 || key == 'q' || key == CTRL_KEY('c') ||
	    key == CTRL_KEY('d'))
		c->done = true;
	else if (key == ' ' || key == '\n')
		c->wanted = c->wanted == PRESENT ? OTHER : PRESENT;
}

static int run(struct comparison *c)
{
	static float frames[LOUDNESS_BLOCK * VELOUR_MAX_CHANNELS];
	int code = play(c, PRESENT, 0);

	if (code != EXIT_DONE)
		return code;
	puts("Space switches between the two, and q ends.");
	show(c);
	for (; code == EXIT_DONE && !c->done; read_key(c)) {
		int count = c->tap->read(c->tap, frames, LOUDNESS_BLOCK);

		if (count < 0)
			return fail(c->cli, EXIT_FAILED, "the device or its Velour has gone");
		for (enum side side = 0; side < N_SIDES; side++)
			loudness_add(&c->loudness[side], frames, (uint32_t)count);
		c->unmatched_frames += (uint32_t)count;
		if (c->unmatched_frames >= c->rate / MATCHES_PER_SECOND)
			code = match(c);
		if (code == EXIT_DONE && c->wanted != c->side && !isnan(c->excess_db)) {
			c->side = c->wanted;
			code = play(c, c->side, trim_db(c, c->side));
			show(c);
		}
	}
	return code == EXIT_DONE ? call(c->cli, QUERY, "EndAudition", NULL, "") : code;
}

/* Ctrl-C arrives as a key, so that the terminal is put back. */
static int run_with_keys(struct comparison *c)
{
	struct termios before = { 0 };
	bool is_terminal = tcgetattr(STDIN_FILENO, &before) == 0;
	struct termios keys = before;

	keys.c_lflag &= ~(tcflag_t)(ICANON | ECHO | ISIG);
	if (is_terminal)
		tcsetattr(STDIN_FILENO, TCSANOW, &keys);

	int code = run(c);

	if (is_terminal)
		tcsetattr(STDIN_FILENO, TCSANOW, &before);
	fputs(isatty(STDOUT_FILENO) ? "\n" : "", stdout);
	return code;
}

static struct tap *open_tap(struct comparison *c, json_object *status)
{
#ifdef WITH_PULSEAUDIO
	if (same(text_of(status, "server"), "pulseaudio"))
		return tap_pulseaudio(c->rate, &c->cli->fault);
#endif
	return tap_pipewire(text_of(status, "device"), &c->cli->fault);
}

static int prepare(struct comparison *c, json_object *status)
{
	AUTO_JSON json_object *correction = NULL;
	struct sound sounds[N_SIDES] = { 0 };
	struct cli *cli = c->cli;
	int code = get_correction(cli, NULL, &correction);

	COPY_TEXT(sounds[PRESENT].files.path[VELOUR_ASSET_IR], text_of(status, "response"));
	COPY_TEXT(sounds[PRESENT].files.path[VELOUR_ASSET_CORRECTION_IR],
	          text_of(correction, "response"));
	if (code != EXIT_DONE || (code = read_sounds(c, sounds)) != EXIT_DONE)
		return code;
	if (!c->preset_name && !flag_of(status, "enabled"))
		return fail(cli, EXIT_USAGE,
		            "Velour is off, so you hear the plain sound; first run `velourctl on`");
	c->rate = (uint32_t)number_of(status, "rate");
	if (c->rate == 0)
		return fail(cli, EXIT_ABSENT, "this device has no Velour; see `velourctl doctor`");
	if (!(c->tap = open_tap(c, status)))
		return EXIT_FAILED;
	for (enum side side = 0; side < N_SIDES; side++) {
		if (!same(text_of(status, "engine"), ENGINE_NATIVE))
			sounds[side].files = (struct velour_files){ 0 };
		if (!loudness_init(&c->loudness[side], c->rate, &c->tap->layout, &sounds[side]))
			return fail(cli, EXIT_FAILED, "out of memory");
	}
	return EXIT_DONE;
}

int verb_compare(struct cli *cli)
{
	AUTO_JSON json_object *status = NULL;
	AUTO_FREE char *name = cli->n_args > 0 ? must(preset_resolve(cli->args[0])) : NULL;
	struct comparison c = { .cli = cli, .preset_name = name, .excess_db = NAN };

	if (name && preset_load(name, &c.preset, &cli->fault) < 0)
		return EXIT_USAGE;

	int code = get_status(cli, &status);

	/* It stays with this device, whichever becomes the default. */
	if (text_of(status, "device")[0])
		cli->device = text_of(status, "device");
	if (code == EXIT_DONE && (code = prepare(&c, status)) == EXIT_DONE && c.tap)
		code = run_with_keys(&c);
	for (enum side side = 0; side < N_SIDES; side++)
		loudness_free(&c.loudness[side]);
	if (c.tap)
		c.tap->free(c.tap);
	return code;
}

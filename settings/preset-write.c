/* SPDX-License-Identifier: MIT */
/* Writes the text of a preset, afresh or into the lines of an old one. */
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "settings/preset.h"
#include "settings/value.h"

/* Rows, then assets, as in struct preset_line. */
#define N_KEYS (VELOUR_N_PARAMS + VELOUR_N_ASSETS)

static const char *file_of(const struct preset *preset, int id)
{
	return preset->files.path[id - VELOUR_N_PARAMS];
}

static bool is_held(const struct preset *preset, int id)
{
	if (id >= VELOUR_N_PARAMS)
		return preset_holds_asset((enum velour_asset_id)(id - VELOUR_N_PARAMS));
	return preset_holds((enum velour_param)id) || preset_brings(preset, (enum velour_param)id);
}

static bool is_default(const struct preset *preset, int id)
{
	return id < VELOUR_N_PARAMS ? preset->values[id] == velour_params[id].def
	                            : !file_of(preset, id)[0];
}

static bool is_seldom_set(int id)
{
	return id >= VELOUR_N_PARAMS || velour_params[id].flags & (VELOUR_BAND | VELOUR_SPARSE);
}

/* A file beside the preset is named from there, so that the folder can be moved. */
static void put_value(FILE *out, const struct preset *preset, int id, const char *path)
{
	if (id < VELOUR_N_PARAMS) {
		fputs(value_format_with_unit((enum velour_param)id, preset->values[id]).text, out);
		return;
	}

	const char *file = file_of(preset, id);
	size_t folder = (size_t)(path_name(path) - path);
	char quote = strchr(file, '"') ? '\'' : '"';

	fprintf(out, "%c%s%c", quote, file + (strncmp(file, path, folder) == 0 ? folder : 0),
	        quote);
}

static void put_line(FILE *out, const struct preset *preset, int id, const char *path)
{
	fprintf(out, "%s = ",
	        id < VELOUR_N_PARAMS ? velour_params[id].key
	                             : velour_assets[id - VELOUR_N_PARAMS].key);
	put_value(out, preset, id, path);
	fputc('\n', out);
}

static void put_all(FILE *out, const struct preset *preset, const char *path)
{
	fputs("[preset]\nversion = " PRESET_FORMAT_VERSION "\n", out);
	if (*preset->description)
		fprintf(out, "description = %s\n", preset->description);
	for (int id = 0; id < N_KEYS; id++)
		if (is_held(preset, id) && !(is_seldom_set(id) && is_default(preset, id)))
			put_line(out, preset, id, path);
}

/* Keeps what stands before the value, and the comment after it. `next` is the next line. */
static void replace_value(FILE *out, const char *line, const char *next,
                          const struct preset *preset, int id, const char *path)
{
	const char *value = line + strcspn(line, "=:") + 1, *end = line + strcspn(line, "\r\n");

	value += strspn(value, " \t");

	const char *quote = *value == '"' || *value == '\''
	                            ? memchr(value + 1, *value, (size_t)(end - value - 1))
	                            : NULL;
	const char *after = quote ? quote : value;

	after += strcspn(after, ";#\r\n");
	if (after == end && is_seldom_set(id) && is_default(preset, id))
		return;
	while (after > value && strchr(" \t", after[-1]))
		after--;
	fwrite(line, 1, (size_t)(value - line), out);
	put_value(out, preset, id, path);
	fwrite(after, 1, (size_t)(next - after), out);
}

static bool differs(const struct preset *a, const struct preset *b, int id)
{
	if (!is_held(a, id))
		return false;
	return id < VELOUR_N_PARAMS ? a->values[id] != b->values[id]
	                            : strcmp(file_of(a, id), file_of(b, id)) != 0;
}

static void put_edited(FILE *out, const struct preset *preset, const char *path, const char *text,
                       const struct preset *old, const struct preset_lines *lines)
{
	const struct preset_line *marked = lines->line;
	bool written[N_KEYS] = { false }, ended = true;

	for (unsigned number = 1; *text; number++) {
		const char *next = text + strcspn(text, "\r\n");
		int id = marked < lines->line + lines->count && marked->number == number
		                 ? marked++->id
		                 : -1;

		ended = *next;
		next += *next == '\r';
		next += *next == '\n';
		if (id >= 0)
			written[id] = true;
		if (id >= 0 && differs(preset, old, id))
			replace_value(out, text, next, preset, id, path);
		else
			fwrite(text, 1, (size_t)(next - text), out);
		text = next;
	}
	fputs(ended ? "" : "\n", out);
	for (int id = 0; id < N_KEYS; id++)
		if (!written[id] && differs(preset, old, id))
			put_line(out, preset, id, path);
}

char *preset_rewrite(const struct preset *preset, const char *path, const char *old)
{
	struct preset_lines lines = { 0 };
	struct preset before;
	struct fault ignored;
	struct text_buffer buffer;
	FILE *out = text_open(&buffer);

	if (!out)
		return NULL;
	if (old && preset_parse_lines(path, old, strlen(old), &before, &lines, &ignored) == 0 &&
	    lines.count < PRESET_MAX_LINES)
		put_edited(out, preset, path, old, &before, &lines);
	else
		put_all(out, preset, path);
	return text_close(&buffer);
}

char *preset_format(const struct preset *preset)
{
	return preset_rewrite(preset, "", NULL);
}

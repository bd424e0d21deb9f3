/* SPDX-License-Identifier: MIT */
/* Reads the text of a preset. docs/presets.md describes it. */
#include <errno.h>
#include <ini.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "settings/preset.h"
#include "settings/value.h"

#define NO_BREAK_SPACE "\u00a0"
#define BOM "\xef\xbb\xbf"

struct parser {
	const char *path, *raw_line, *rest;
	struct preset_lines *lines;
	unsigned line;
	bool line_was_cut;
	unsigned line_of[VELOUR_N_PARAMS]; /* 0 for a key that is yet to come */
	unsigned failed_line;
	struct preset *preset;
	struct fault *fault;
};

/*
 * Feeds inih a line at a time, which gives us line numbers. It would take an indented line for the
 * rest of the one before, and the end of a long comment for a new line.
 */
static char *next_line(char *buffer, int size, void *data)
{
	struct parser *p = data;

	if (!*p->rest || p->failed_line)
		return NULL;

	size_t length = strcspn(p->rest, "\r\n");
	/* Two bytes spare, as newer versions of inih take a full buffer for a line too long. */
	size_t kept = length < (size_t)size - 2 ? length : (size_t)size - 2;

	memcpy(buffer, p->rest, kept);
	buffer[kept] = '\0';
	for (char *space = buffer; (space = strstr(space, NO_BREAK_SPACE));)
		memset(space, ' ', strlen(NO_BREAK_SPACE));

	size_t indent = strspn(buffer, " \t\f\v");

	memmove(buffer, buffer + indent, kept - indent + 1);
	p->line++;
	p->raw_line = p->rest;
	p->line_was_cut = kept < length && !strpbrk(buffer, ";#");
	p->rest += length;
	p->rest += *p->rest == '\r';
	p->rest += *p->rest == '\n';
	return buffer;
}

/* Drops the spaces after a value and the quotes around it. */
static const char *unwrap(char *value)
{
	size_t length = strlen(value);

	while (length > 0 && strchr(" \t", value[length - 1]))
		value[--length] = '\0';
	if (length < 2 || !strchr("\"'", value[0]) || value[length - 1] != value[0])
		return value;
	value[length - 1] = '\0';
	return value + 1;
}

static bool is_general(const char *section)
{
	return !*section || text_same(section, "preset");
}

/* "gain" under [bass] is bass.gain, and a whole key may stand under any heading. */
static int find_key(const char *section, const char *name, struct fault *fault)
{
	char joined[2 * INI_MAX_LINE];
	int id;

	if (is_general(section))
		return key_parse(name, fault);
	if (strchr(name, '.') && (id = key_parse(name, fault)) >= 0)
		return id;
	section += strspn(section, " \t");
	snprintf(joined, sizeof(joined), "%.*s.%s", (int)strcspn(section, " \t"), section, name);
	return key_parse(joined, fault);
}

static void mark_line(struct parser *p, int id)
{
	if (p->lines->count < PRESET_MAX_LINES)
		p->lines->line[p->lines->count++] = (struct preset_line){ p->line, id };
}

/* From the line itself, since inih would cut a long path, or one with a semicolon. */
static int take_file(struct parser *p, enum velour_asset_id id)
{
	const char *text = p->raw_line + strcspn(p->raw_line, "=:") + 1, *folder = p->path;
	int folder_length = (int)(path_name(p->path) - p->path);

	text += strspn(text, " \t");

	const char *end = text + strcspn(text, "\r\n");
	const char *quote = *text == '"' || *text == '\''
	                            ? memchr(text + 1, *text, (size_t)(end - text - 1))
	                            : NULL;

	for (const char *at = text; !quote && at < end; at++)
		if (strchr(";#", *at) && strchr(" \t=", at[-1]))
			end = at;
	while (!quote && end > text && strchr(" \t", end[-1]))
		end--;
	text += quote != NULL;
	end = quote ? quote : end;

	const char *home = getenv("HOME");

	if (strncmp(text, "~/", 2) == 0 && home) {
		folder = home;
		folder_length = (int)strlen(folder);
		text++;
	} else if (*text == '/' || text == end) {
		folder_length = 0;
	}
	mark_line(p, VELOUR_N_PARAMS + (int)id);
	if (snprintf(p->preset->files.path[id], VELOUR_PATH_BYTES, "%.*s%.*s", folder_length,
	             folder, (int)(end - text), text) >= VELOUR_PATH_BYTES)
		return fault_set(p->fault, -EINVAL, "the path is longer than the limit of %d bytes",
		                 VELOUR_PATH_BYTES - 1);
	return 0;
}

static int take_value(struct parser *p, const char *section, const char *name, const char *text)
{
	int res = find_key(section, name, p->fault);
	float value;

	if (res < 0)
		return res;

	enum velour_param id = (enum velour_param)res;
	const struct velour_param_info *info = &velour_params[id];

	res = value_parse(id, text, &value, p->fault);
	if (res < 0)
		return res;
	if (!preset_holds(id) && !preset_may_bring(id) && value != info->def)
		return fault_set(p->fault, -EINVAL, "a preset cannot change \"%s\"", info->key);
	if (p->line_of[id] && value != p->preset->values[id])
		return fault_set(p->fault, -EINVAL, "%s already has another value, on line %u",
		                 info->key, p->line_of[id]);
	p->line_of[id] = p->line;
	mark_line(p, (int)id);
	p->preset->values[id] = value;
	return 0;
}

static int take_entry(struct parser *p, const char *section, const char *name, char *value)
{
	if (text_same(name, "description")) {
		snprintf(p->preset->description, sizeof(p->preset->description), "%s",
		         unwrap(value));
		text_clean(p->preset->description);
		return 0;
	}
	for (enum velour_asset_id id = 0; id < VELOUR_N_ASSETS; id++)
		if (preset_holds_asset(id) && text_same(name, velour_assets[id].key))
			return take_file(p, id);
	if (p->line_was_cut)
		return fault_set(p->fault, -EINVAL, "the line is too long");

	value[strcspn(value, ";#")] = '\0';
	if (!text_same(name, "version"))
		return take_value(p, section, name, unwrap(value));
	if (strcmp(unwrap(value), PRESET_FORMAT_VERSION) == 0)
		return 0;
	return fault_set(p->fault, -EINVAL, "this Velour reads presets of version %s only",
	                 PRESET_FORMAT_VERSION);
}

static int on_entry(void *data, const char *section, const char *name, const char *value)
{
	struct parser *p = data;
	char copy[INI_MAX_LINE];

	snprintf(copy, sizeof(copy), "%s", value);
	if (take_entry(p, section, name, copy) < 0)
		p->failed_line = p->line;
	return !p->failed_line;
}

int preset_parse_lines(const char *path, const char *text, size_t length, struct preset *preset,
                       struct preset_lines *lines, struct fault *fault)
{
	struct preset parsed = { .description = "" };
	struct parser p = {
		.path = path, .lines = lines, .rest = text, .preset = &parsed, .fault = fault
	};
	int line;

	if (strlen(text) != length)
		return fault_set(fault, -EBADMSG, "%s:1: this is not plain text; save it as UTF-8",
		                 path);
	if (strncmp(text, BOM, strlen(BOM)) == 0)
		p.rest += strlen(BOM);
	velour_param_defaults(parsed.values);

	line = ini_parse_stream(next_line, &p, on_entry, &p);
	if (line < 0)
		return fault_cannot(fault, -ENOMEM, "read", path);
	if (line > 0)
		return fault_set(fault, -EBADMSG, "%s:%d: %s", path, line,
		                 (unsigned)line == p.failed_line
		                         ? fault->text
		                         : "expected \"key = value\", \"[section]\" or a comment");
	*preset = parsed;
	return 0;
}

int preset_parse(const char *path, const char *text, size_t length, struct preset *preset,
                 struct fault *fault)
{
	return preset_parse_lines(path, text, length, preset, &(struct preset_lines){ 0 }, fault);
}

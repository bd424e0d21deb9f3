/* SPDX-License-Identifier: MIT */
#include "ctl/lint/log.h"

#include <string.h>
#include <unistd.h>

#include "base/array.h"

/* What stands around a name in a message. strchr() also finds the final NUL. */
#define DELIMITERS " \t\n\"'"
/* A line reads "[E][time] topic | [file: line function()] message". */
#define HEADER_END "()] "

static bool contains(const char *line, size_t length, const char *text)
{
	return memmem(line, length, text, strlen(text)) != NULL;
}

static bool is_complaint(const char *line, size_t length)
{
	/* 0.3.65's driver logs an error whenever it is woken early. */
	if (strncmp(line, "[E]", 3) == 0)
		return !contains(line, length, "timerfd");
	/* A missing LV2 plugin gets only a warning. */
	return strncmp(line, "[W]", 3) == 0 &&
	       (contains(line, length, "can't load") || contains(line, length, "invalid URI"));
}

void log_summarize(const char *log, struct fault *summary)
{
	size_t length;

	summary->text[0] = '\0';
	for (const char *line = log; *line; line += length + (line[length] != '\0')) {
		length = strcspn(line, "\n");

		const char *message = memmem(line, length, HEADER_END, strlen(HEADER_END));

		if (!message || !is_complaint(line, length))
			continue;
		message += strlen(HEADER_END);
		message += strspn(message, " ");
		fault_set(summary, 0, "%s%s%.*s", summary->text, summary->text[0] ? " " : "",
		          (int)(line + length - message), message);
		/*
		 * The first is the cause, though it may go on. Later ones name what failed with it.
		 */
		if (line[length - 1] != ':')
			return;
	}
}

/* Where the message first has this name by itself, or NULL. */
static const char *find_word(const char *message, const char *name)
{
	size_t length = strlen(name);

	for (const char *at = message; length > 0 && (at = strstr(at, name)); at++)
		if ((at == message || strchr(DELIMITERS, at[-1])) &&
		    strchr(DELIMITERS ":", at[length]))
			return at;
	return NULL;
}

/* Whether this is the name of something that PipeWire has to find. */
static bool is_reference(const struct tree *tree)
{
	static const char *const keys[] = { "plugin", "label",   "type",   "input",
		                            "inputs", "outputs", "output", "filename" };
	const char *key = tree->key ? tree->key : tree->parent->key;

	for (size_t i = 0; key && i < N_ITEMS(keys); i++)
		if (strcmp(key, keys[i]) == 0)
			return true;
	return false;
}

const struct tree *log_find_subject(const char *message, const struct tree *module)
{
	const struct tree *subject = NULL;
	const char *earliest = NULL;

	for (const struct tree *at = module; at && at->span.start < module->span.end;
	     at = tree_walk(at)) {
		const char *found =
			at->text && is_reference(at) ? find_word(message, at->text) : NULL;

		if (found && (!earliest || found < earliest)) {
			earliest = found;
			subject = at;
		}
	}
	return subject;
}

/* The convolver makes up the impulses that have these names. */
static bool is_readable(const struct tree *file)
{
	return !file->text || strcmp(file->text, "/dirac") == 0 ||
	       strcmp(file->text, "/hilbert") == 0 || strncmp(file->text, "/ir:", 4) == 0 ||
	       access(file->text, R_OK) == 0;
}

const struct tree *graph_find_unreadable_file(const struct tree *graph)
{
	tree_for_each(node, tree_find(graph, "nodes")) {
		const struct tree *file = tree_find(tree_find(node, "config"), "filename");

		if (file && !is_readable(file))
			return file;
		tree_for_each(choice, file)
			if (!is_readable(choice))
				return choice;
	}
	return NULL;
}

/* SPDX-License-Identifier: MIT */
#include "ctl/daemon/history.h"

#include <dirent.h>
#include <errno.h>
#include <json.h>
#include <stdarg.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "ctl/common/paths.h"
#include "ctl/common/timer.h"
#include "ctl/common/util.h"
#include "settings/preset.h"

/* Longer than a keyboard waits before it repeats. */
#define STEP_GAP_USEC USEC_PER_SEC

static const char *const side_names[] = { "undo", "redo" };

/* The entries of one side are numbered without gaps. There are none if `first` is above `last`. */
struct stack {
	struct path folder;
	unsigned long first, last;
};

static struct stack read_stack(enum history_side side)
{
	AUTO_FREE char *folder = path_in_state(side_names[side]);
	struct stack stack = { path_of("%s", or_else(folder, "")), 1, 0 };
	DIR *dir = opendir(stack.folder.text);

	for (const struct dirent *file; dir && (file = readdir(dir));) {
		unsigned long number = strtoul(file->d_name, NULL, 10);

		if (number > 0 && (number < stack.first || stack.last == 0))
			stack.first = number;
		if (number > stack.last)
			stack.last = number;
	}
	if (dir)
		closedir(dir);
	return stack;
}

static struct path entry_path(const struct stack *stack, unsigned long number)
{
	return path_of("%s/%lu.json", stack->folder.text, number);
}

static void trim(struct stack stack, unsigned long keep)
{
	if (stack.last - stack.first > 2UL * HISTORY_ENTRIES && stack.last > stack.first)
		stack.first = stack.last - 2UL * HISTORY_ENTRIES;
	for (; stack.first + keep <= stack.last; stack.first++)
		unlink(entry_path(&stack, stack.first).text);
}

static void add_text(json_object *entry, const char *key, const char *text)
{
	if (text)
		json_object_object_add(entry, key, json_object_new_string(text));
}

static const char *get_text(json_object *entry, const char *key)
{
	return json_object_get_string(json_object_object_get(entry, key));
}

/* A hotkey should not wait for the disk, so only an entry with a preset's file in it does. */
static int write_entry(const struct stack *stack, json_object *entry, struct fault *fault)
{
	struct path path = entry_path(stack, stack->last);
	const char *text = json_object_to_json_string_ext(entry, JSON_C_TO_STRING_NOSLASHESCAPE);

	if (!get_text(entry, "preset") && access(stack->folder.text, W_OK) == 0 &&
	    json_object_to_file(path.text, entry) == 0)
		return 0;
	return file_write(path.text, text, strlen(text), fault);
}

static int push(const struct history *history, enum history_side side, struct fault *fault)
{
	struct stack stack = read_stack(side);
	json_object *entry = must(json_object_new_object());

	add_text(entry, "label",
	         history->label[0] ? history->label : "a change from outside velourctl");
	add_text(entry, "sound", history->seen);
	add_text(entry, "preset", history->preset);
	add_text(entry, "preset_text", history->preset_text);
	stack.last++;

	int res = write_entry(&stack, entry, fault);

	json_object_put(entry);
	trim(stack, HISTORY_ENTRIES);
	return res;
}

static char *read_preset(const char *name)
{
	AUTO_FREE char *path = NULL;
	char *text = NULL;
	struct fault ignored;

	if (preset_locate(name, &path, &ignored) >= 0)
		file_read(path, &text, &ignored);
	return text;
}

static int write_preset(const char *name, const char *text, struct fault *fault)
{
	AUTO_FREE char *path = NULL;
	int res = preset_locate(name, &path, fault);

	if (res < 0)
		return res;
	if (text)
		return file_write(path, text, strlen(text), fault);
	return unlink(path) == 0 || errno == ENOENT ? 0
	                                            : fault_cannot(fault, -errno, "delete", path);
}

static void end_change(struct history *history)
{
	history->label[0] = '\0';
	history->is_step = history->edited = false;
	state_set_text(&history->preset, NULL);
	state_set_text(&history->preset_text, NULL);
}

static void see_state(struct history *history)
{
	free(history->seen);
	history->seen = must(state_format_sound(history->state));
}

void history_init(struct history *history, struct state *state)
{
	*history = (struct history){ .state = state };
	see_state(history);
}

void history_free(struct history *history)
{
	end_change(history);
	free(history->seen);
}

void history_label(struct history *history, bool is_step, const char *format, ...)
{
	va_list args;
	struct fault line;

	va_start(args, format);
	fault_set_list(&line, format, args);
	va_end(args);
	COPY_TEXT(history->label, line.text);
	history->is_step = is_step;
}

void history_keep_preset(struct history *history, const char *name)
{
	state_set_text(&history->preset, name);
	free(history->preset_text);
	history->preset_text = read_preset(name);
}

static bool has_changed(const struct history *history)
{
	AUTO_FREE char *sound = history->edited ? state_format_sound(history->state) : NULL;
	AUTO_FREE char *text = history->preset ? read_preset(history->preset) : NULL;

	return (sound && !same(sound, history->seen)) ||
	       (text != history->preset_text && !same(text, history->preset_text));
}

void history_record(struct history *history)
{
	uint64_t now = timer_now_usec();
	bool goes_on = history->is_step && same(history->label, history->last_step) &&
	               now - history->last_step_usec < STEP_GAP_USEC;
	struct fault fault;

	if (goes_on)
		history->last_step_usec = now;
	if (has_changed(history)) {
		if (!goes_on && push(history, HISTORY_UNDO, &fault) < 0)
			log_fault(&fault);
		trim(read_stack(HISTORY_REDO), 0);
		COPY_TEXT(history->last_step, history->is_step ? history->label : NULL);
		history->last_step_usec = now;
		see_state(history);
	}
	end_change(history);
}

/* What the entry replaces is put on the other side first, so that a failure loses nothing. */
static int restore(struct history *history, enum history_side side, json_object *entry,
                   struct state *sound, struct fault *fault)
{
	const char *preset = get_text(entry, "preset");
	int res;

	history_label(history, false, "%s", or_else(get_text(entry, "label"), ""));
	if (preset)
		history_keep_preset(history, preset);
	if ((res = push(history, side == HISTORY_UNDO ? HISTORY_REDO : HISTORY_UNDO, fault)) < 0 ||
	    (preset && (res = write_preset(preset, get_text(entry, "preset_text"), fault)) < 0))
		return res;
	state_swap_sound(history->state, sound);
	see_state(history);
	return 0;
}

int history_step(struct history *history, enum history_side side, char label[NAME_BYTES],
                 struct fault *fault)
{
	struct stack stack = read_stack(side);
	struct path path = entry_path(&stack, stack.last);

	if (stack.last == 0)
		return fault_set(fault, -ENOENT, "there is nothing to %s", side_names[side]);

	json_object *entry = json_object_from_file(path.text);
	const char *text = or_else(get_text(entry, "sound"), "");
	AUTO(state_free) struct state sound;

	state_init(&sound);

	bool is_whole = state_parse(text, strlen(text), &sound, fault) == 0;
	int res = is_whole ? restore(history, side, entry, &sound, fault)
	                   : fault_set(fault, -EBADMSG,
	                               "the record of that change is damaged, and has been "
	                               "skipped; try again for the one before it");

	if (res == 0 || !is_whole)
		unlink(path.text);
	copy_text(label, NAME_BYTES, history->label);
	history->last_step[0] = '\0';
	end_change(history);
	json_object_put(entry);
	return res;
}

bool history_mentions(const struct history *history, const char *text)
{
	bool found = strstr(history->seen, text);

	for (enum history_side side = HISTORY_UNDO; side <= HISTORY_REDO; side++) {
		struct stack stack = read_stack(side);

		for (unsigned long back = 0; !found && back < HISTORY_ENTRIES && back < stack.last;
		     back++) {
			AUTO_FREE char *entry = NULL;
			struct fault ignored;

			found = file_read(entry_path(&stack, stack.last - back).text, &entry,
			                  &ignored) >= 0 &&
			        strstr(entry, text);
		}
	}
	return found;
}

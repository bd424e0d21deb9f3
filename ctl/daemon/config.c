/* SPDX-License-Identifier: MIT */
#include "ctl/daemon/config.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "ctl/common/paths.h"
#include "ctl/common/timer.h"
#include "ctl/common/util.h"
#include "ctl/lint/verify.h"

#define RUNTIME_CANDIDATE "candidate.conf"
#define RUNTIME_CONFIG_ORIGIN RUNTIME_CONFIG ".origin"

static void config_free(struct config *config)
{
	tree_free(config->root);
	free(config->text);
	*config = (struct config){ 0 };
}

static void config_move(struct config *to, struct config *from)
{
	config_free(to);
	*to = *from;
	*from = (struct config){ 0 };
}

static int config_read(struct config *config, const char *path, struct fault *fault)
{
	struct config_report report;
	unsigned line;
	int length = file_read(path, &config->text, fault);

	if (length < 0)
		return length;
	if (config_check_text(config->text, (size_t)length, &report) < 0)
		return fault_cannot(fault, -ENOMEM, "check", path);
	if (report_allows_running(&report, path, fault) < 0)
		return -EBADMSG;
	return tree_parse(config->text, (size_t)length, &config->root, &line, fault);
}

void config_values(const struct config *config, float values[VELOUR_N_PARAMS])
{
	struct config_report report;

	config_check_text(config->text, strlen(config->text), &report);
	memcpy(values, report.values, sizeof(report.values));
}

void config_files(const struct config *config, struct velour_files *files)
{
	const struct tree *args =
		config->root ? tree_find(config_find_module(config->root), "args") : NULL;

	*files = (struct velour_files){ 0 };
	for (int id = 0; id < VELOUR_N_ASSETS; id++)
		COPY_TEXT(files->path[id],
		          tree_text(tree_find(args, "files"), velour_assets[id].key));
}

static void keep_for_successor(const struct config *config)
{
	struct path origin =
		path_of("%" PRIu64 " %d %s", config->stamp, config->is_users, config->engine);
	struct fault fault;

	if (runtime_write(RUNTIME_CONFIG, config->text, &fault) < 0 ||
	    runtime_write(RUNTIME_CONFIG_ORIGIN, origin.text, &fault) < 0)
		log_fault(&fault);
}

void configs_init(struct configs *configs, const struct context *context)
{
	struct config *config = &configs->present;
	char origin[NAME_BYTES], *rest;
	struct fault ignored;

	*configs = (struct configs){ .context = context, .check_output = -1 };
	if (!runtime_has(RUNTIME_UP))
		return;
	runtime_read(RUNTIME_CONFIG_ORIGIN, origin, sizeof(origin));
	config->stamp = strtoull(origin, &rest, 10);
	config->is_users = strtol(rest, &rest, 10) != 0;
	config->engine = same(rest, " " ENGINE_NATIVE) ? ENGINE_NATIVE : ENGINE_FILTER_CHAIN;
	if (config_read(config, runtime_path(RUNTIME_CONFIG).text, &ignored) < 0)
		config_free(config);
}

void configs_cancel(struct configs *configs)
{
	child_kill(&configs->check);
	if (configs->check_output >= 0)
		close(configs->check_output);
	configs->check_output = -1;
	config_free(&configs->candidate);
}

void configs_free(struct configs *configs)
{
	configs_cancel(configs);
	config_free(&configs->present);
	config_free(&configs->previous);
}

/* A copy is what gets checked, since an editor may save the original again meanwhile. */
static int start_check(struct configs *configs, struct fault *fault)
{
	struct path program = program_path("velourctl"), copy = runtime_path(RUNTIME_CANDIDATE);
	int res = runtime_write(RUNTIME_CANDIDATE, configs->candidate.text, fault);

	if (res < 0)
		return res;
	configs->check_output = memfd_create("check", MFD_CLOEXEC);
	if (configs->check_output < 0)
		return fault_cannot(fault, -errno, "check", copy.text);
	return child_start(&configs->check, (char *[]){ program.text, "check", copy.text, NULL },
	                   configs->check_output, fault);
}

static int read_candidate(struct configs *configs, const char *engine, struct fault *fault)
{
	struct config *candidate = &configs->candidate;
	struct path path = config_path(engine);

	candidate->engine = same(engine, ENGINE_NATIVE) ? ENGINE_NATIVE : ENGINE_FILTER_CHAIN;
	candidate->is_users = same(path.text, users_config_path(engine).text);
	candidate->stamp = timer_now_usec();
	if (engine_check_library(engine, fault) < 0)
		return -ENOPKG;

	int res = config_read(candidate, path.text, fault);

	return res >= 0 && candidate->is_users ? start_check(configs, fault) : res;
}

void configs_refuse(struct configs *configs, const struct fault *cause)
{
	configs_cancel(configs);
	configs->refusal = *cause;
}

int configs_propose(struct configs *configs, const char *engine, struct fault *fault)
{
	configs_cancel(configs);
	configs->refusal.text[0] = '\0';

	int res = read_candidate(configs, engine, fault);

	if (res < 0)
		configs_refuse(configs, fault);
	return res;
}

/* The check's first line, which names the copy, under the name of the user's file. */
static void read_refusal(struct configs *configs)
{
	struct path copy = runtime_path(RUNTIME_CANDIDATE);
	struct path original = users_config_path(configs->candidate.engine);
	char said[FAULT_MAX_BYTES + PATH_MAX] = "";

	if (pread(configs->check_output, said, sizeof(said) - 1, 0) <= 0)
		COPY_TEXT(said, "the check was cut short");
	said[strcspn(said, "\n")] = '\0';
	if (strncmp(said, copy.text, strlen(copy.text)) == 0)
		fault_set(&configs->refusal, 0, "%s%s", original.text, said + strlen(copy.text));
	else
		fault_set(&configs->refusal, 0, "%s: %s", original.text, said);
}

int configs_poll(struct configs *configs)
{
	if (!configs->candidate.text || (configs->check.pid && !configs->check.ended))
		return 0;

	bool passed = configs->check.status == 0;

	if (passed) {
		config_move(&configs->previous, &configs->present);
		config_move(&configs->present, &configs->candidate);
		keep_for_successor(&configs->present);
	} else {
		read_refusal(configs);
		log_fault(&configs->refusal);
	}
	configs_cancel(configs);
	return passed ? 1 : -EBADMSG;
}

bool configs_revert(struct configs *configs, const struct fault *cause)
{
	if (!configs->previous.text)
		return false;
	fault_set(&configs->refusal, 0, "%s is not in use: %s",
	          config_path(configs->present.engine).text, cause->text);
	config_move(&configs->present, &configs->previous);
	keep_for_successor(&configs->present);
	return true;
}

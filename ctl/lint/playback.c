/* SPDX-License-Identifier: MIT */
/*
 * A filter is played first with noise on all inputs, and every output must have sound. Then each
 * input has the noise alone, and some output must have sound. Each is a trial of its own, so that
 * no delay or tail of one is taken for the next.
 */
#include "ctl/lint/playback.h"

#include <errno.h>
#include <signal.h>
#include <spa/debug/types.h>
#include <spa/param/audio/type-info.h>

#include "base/number.h"
#include "ctl/common/paths.h"
#include "ctl/common/util.h"
#include "ctl/lint/checks.h"
#include "ctl/lint/log.h"
#include "ctl/lint/trial.h"

/* How much sound is played before a channel counts as lost, on top of the graph's delay lines. */
#define PATIENCE_SECONDS 10.0
#define MAX_DELAY_SECONDS 600.0
#define PARALLEL_TRIALS 4
/* How many nodes may stand between an input and the sidechain port that it feeds. */
#define MAX_SIDECHAIN_NODES 8

struct module_check {
	struct config_report *report;
	struct fault *fault;
	struct trial_plan plan;
	const struct tree *args, *graph;
	bool is_velour;
};

static const struct tree *nth_port(const struct tree *ports, uint32_t channel)
{
	const struct tree *port = tree_first(ports);

	/* PipeWire repeats a graph that has fewer ports than the stream has channels. */
	while (port && channel-- > 0)
		port = port->next ? port->next : ports->first;
	return port;
}

/* The channels that the graph lists as null, and so drops on purpose. */
static uint64_t null_channels(const struct tree *ports)
{
	uint64_t channels = 0;

	for (uint32_t c = 0; tree_first(ports) && c < TRIAL_MAX_CHANNELS; c++)
		channels |= same(nth_port(ports, c)->text, "null") ? channel_bit(c) : 0;
	return channels;
}

static bool is_sidechain(const char *port)
{
	const char *name = or_else(strchr(port, ':'), port);

	return strcasestr(name, "side") || strcasestr(name, "key") ||
	       strncasecmp(name, ":sc", 3) == 0;
}

static bool feeds_sidechain(const struct tree *links, const char *port)
{
	for (int i = 0; port && i < MAX_SIDECHAIN_NODES; i++) {
		size_t node_length = strcspn(port, ":") + 1;
		const char *next = NULL;

		if (is_sidechain(port))
			return true;
		tree_for_each(link, links)
			if (strncmp(tree_text(link, "output"), port, node_length) == 0 &&
			    (!next || is_sidechain(tree_text(link, "input"))))
				next = tree_text(link, "input");
		port = next;
	}
	return false;
}

/* Those of the lost inputs that only steer a plugin. If their like are played, they are lost. */
static uint64_t sidechain_channels(const struct tree *graph, uint32_t channels, uint64_t lost)
{
	const struct tree *inputs = tree_find(graph, "inputs"), *links = tree_find(graph, "links");
	uint64_t direct = 0, indirect = 0;

	/* With no list, the inputs are the first node's, and a sidechain comes after the pair. */
	if (!inputs)
		return strcasestr(tree_text(tree_first(tree_find(graph, "nodes")), "label"), "side")
		               ? ~first_channels(2)
		               : 0;
	for (uint32_t c = 0; inputs->first && c < channels; c++) {
		const char *port = or_else(nth_port(inputs, c)->text, "");

		if (is_sidechain(port))
			direct |= channel_bit(c);
		else if (feeds_sidechain(links, port))
			indirect |= channel_bit(c);
	}
	return indirect & ~lost ? direct : direct | indirect;
}

static double delay_seconds(const struct tree *graph)
{
	double sum = 0;
	const char *end;

	tree_for_each(node, tree_find(graph, "nodes")) {
		const struct tree *config = tree_find(node, "config");
		double seconds = number_parse(tree_text(config, "max-delay"), &end);

		if (same(tree_text(node, "label"), "delay"))
			sum += seconds > 1 ? seconds : 1;
	}
	return sum < MAX_DELAY_SECONDS ? sum : MAX_DELAY_SECONDS;
}

static void report_channels(const struct module_check *check, const char *side,
                            const struct trial_layout *layout, uint64_t channels,
                            const char *problem)
{
	const struct tree *ports =
		tree_find(check->graph, same(side, "input") ? "inputs" : "outputs");
	const struct tree *whole = check->graph ? check->graph : check->plan.module;

	for (uint32_t c = 0; c < layout->channels; c++) {
		const struct tree *port = nth_port(ports, c);
		const char *position =
			spa_debug_type_find_short_name(spa_type_audio_channel, layout->position[c]);
		struct fault name;

		if (!(channels & channel_bit(c)))
			continue;
		if (position && layout->position[c] != SPA_AUDIO_CHANNEL_UNKNOWN)
			fault_set(&name, 0, "%s %s", side, position);
		else
			fault_set(&name, 0, "%s %u", side, c + 1);
		if (port && port->text && c < tree_count(ports))
			fault_set(&name, 0, "%s (\"%s\")", name.text, port->text);
		finding_add(check->report, (port ? port : whole)->line, "%s %s", name.text,
		            problem);
	}
}

static const char *failure_of(const struct trial_result *result)
{
	if (result->outcome == TRIAL_KILLED)
		return result->signal == SIGALRM ? "hangs on" : "crashes on";
	return result->outcome == TRIAL_NOT_LOADED ? "cannot load" : "cannot start";
}

static void report_failure(const struct module_check *check, const struct trial_result *result)
{
	const struct tree *module = check->plan.module;
	struct fault reason;

	log_summarize(result->log, &reason);
	if (result->signal == SIGALRM)
		fault_set(&reason, 0, "a plugin, or a file that it reads, never answered");
	else if (!reason.text[0])
		fault_set(&reason, 0, "%s",
		          result->signal ? strsignal(result->signal) : result->error.text);

	const struct tree *subject = log_find_subject(reason.text, module);
	/* Before 1.4, PipeWire doesn't say which file it missed. */
	const struct tree *file = subject || result->outcome == TRIAL_NOT_LOADED
	                                  ? NULL
	                                  : graph_find_unreadable_file(check->graph);

	if (file)
		finding_add(check->report, file->line, "cannot read %s: %s; PipeWire says: %s",
		            file->text, strerror(errno), reason.text);
	else
		finding_add(check->report, (subject ? subject : module)->line,
		            "PipeWire %s this: %s", failure_of(result),
		            reason.text[0] ? reason.text : "it gave no reason");
}

/* 1 if the module played to the end, 0 if it didn't, or a negative errno. */
static int await_trial(const struct module_check *check, struct trial *trial)
{
	const struct trial_result *result = trial_wait(trial);

	switch (result->outcome) {
	case TRIAL_DONE:
		return 1;
	case TRIAL_NO_SERVER:
		return fault_set(check->fault, -ENOEXEC, "%s; is PipeWire installed?",
		                 result->error.text);
	case TRIAL_NO_STREAMS:
		/* Another filter may be just a source or just a sink. */
		if (check->is_velour)
			finding_add(check->report, check->args->line,
			            "this makes no sink with an output; check each media.class");
		return 0;
	default:
		report_failure(check, result);
		return 0;
	}
}

static int start_trial(const struct module_check *check, struct trial *trial,
                       const struct trial_plan *plan)
{
	int res = trial_start(trial, plan);

	return res < 0 ? fault_set(check->fault, res, "%s", strerror(-res)) : 0;
}

/* Tries the first few channels of `pending`, takes them out of it, and adds to `lost`. */
static int try_inputs(const struct module_check *check, uint64_t *pending, uint64_t *lost)
{
	struct trial trials[PARALLEL_TRIALS];
	uint64_t inputs[PARALLEL_TRIALS];
	struct trial_plan plan = check->plan;
	int count = 0, res = 1;

	plan.any_output = true;
	for (; res > 0 && *pending && count < PARALLEL_TRIALS; count++) {
		plan.inputs = inputs[count] = channel_bit((uint32_t)__builtin_ctzll(*pending));
		*pending &= ~plan.inputs;
		if (start_trial(check, &trials[count], &plan) < 0)
			res = -ENOEXEC;
	}
	for (int i = 0; i < count; i++) {
		if (res > 0)
			res = await_trial(check, &trials[i]);
		if (res > 0 && !trials[i].result->sounding)
			*lost |= inputs[i];
		trial_clear(&trials[i]);
	}
	return res;
}

static int check_inputs(const struct module_check *check, const struct trial_layout *layout)
{
	uint64_t pending = first_channels(layout->channels) &
	                   ~null_channels(tree_find(check->graph, "inputs"));
	uint64_t lost = 0;

	while (pending) {
		int res = try_inputs(check, &pending, &lost);

		if (res <= 0)
			return res;
	}
	if (lost)
		lost &= ~sidechain_channels(check->graph, layout->channels, lost);
	report_channels(check, "input", layout, lost, "reaches no output; is a link missing?");
	return 0;
}

static int check_channels(const struct module_check *check, const struct trial_result *result)
{
	uint64_t silent =
		first_channels(result->output.channels) & check->plan.outputs & ~result->sounding;

	if (result->not_finite)
		report_channels(check, "output", &result->output, result->not_finite,
		                "is infinite or not a number; is a filter unstable?");
	else if (silent)
		report_channels(check, "output", &result->output, silent,
		                "stays silent; is a link missing, a gain 0 or a filter unstable?");
	else if (!result->sounding)
		finding_add(check->report, check->args->line, "every output is null");
	else if (check->is_velour && result->input.channels == 1 &&
	         !stream_property(check->args, "capture.props", "audio.position") &&
	         !stream_property(check->args, "capture.props", "audio.channels"))
		finding_add(check->report, (check->graph ? check->graph : check->args)->line,
		            "the graph has one input, so stereo is lost; list two inputs, or write "
		            "audio.position = [ MONO ]");
	else
		return check_inputs(check, &result->input);
	return 0;
}

/* A microphone's filter may well remove noise, so it only has to start. */
static bool must_pass_sound(const struct module_check *check)
{
	const char *capture = tree_text(tree_find(check->args, "capture.props"), "media.class");

	return !check->plan.load_only &&
	       (same(capture, "Audio/Sink") || (check->is_velour && !check->graph));
}

static int play_module(struct module_check *check)
{
	bool passes_sound = must_pass_sound(check);
	struct trial trial;

	check->plan.inputs = ALL_CHANNELS;
	check->plan.outputs = passes_sound ? ~null_channels(tree_find(check->graph, "outputs")) : 0;
	check->plan.max_seconds = PATIENCE_SECONDS + delay_seconds(check->graph);

	int res = start_trial(check, &trial, &check->plan);

	if (res >= 0)
		res = await_trial(check, &trial);
	for (size_t i = 0; res >= 0 && i < trial.result->controls.n_findings; i++) {
		const struct config_finding *finding = &trial.result->controls.findings[i];

		finding_add(check->report, finding->line, "%s", finding->cause.text);
	}
	if (res > 0 && passes_sound)
		res = check_channels(check, trial.result);
	trial_clear(&trial);
	return res;
}

/* These only make streams. Any other module might open a device, a socket or a file. */
static bool is_self_contained(const char *name)
{
	for (const char *const *known =
	             NAMES(NATIVE_MODULE, FILTER_CHAIN_MODULE, MODULE_PREFIX "loopback",
	                   MODULE_PREFIX "echo-cancel", MODULE_PREFIX "combine-stream",
	                   MODULE_PREFIX "parametric-equalizer");
	     *known; known++)
		if (same(*known, name))
			return true;
	return false;
}

static int check_module(struct module_check *check, const struct tree *module)
{
	const char *name = tree_text(module, "name");

	if (!check->is_velour && tree_find(module, "condition"))
		return 0;
	if (!check->is_velour && !module_is_installed(name)) {
		if (!has_flag(module, "ifexists") &&
		    (is_self_contained(name) || !has_flag(module, "nofail")))
			finding_add(check->report, module->line, "PipeWire has no module \"%s\"",
			            name);
		return 0;
	}
	if (!is_self_contained(name))
		return 0;
	check->plan.module = module;
	check->plan.load_only = !check->is_velour && !same(name, FILTER_CHAIN_MODULE);
	check->args = tree_find(module, "args");
	check->graph = tree_find(check->args, "filter.graph");
	return play_module(check);
}

int check_playback(struct config_report *report, const char *text, const struct tree *root,
                   struct fault *fault)
{
	const struct tree *velour = config_find_module(root);
	struct module_check check = { .report = report, .fault = fault, .plan.text = text };

	if (report->standalone)
		check.plan.libraries = tree_find(root, "context.spa-libs");
	tree_for_each(module, tree_find(root, "context.modules")) {
		check.is_velour = module == velour;

		int res = check_module(&check, module);

		if (res < 0)
			return res;
		if (report->n_findings == CONFIG_MAX_FINDINGS)
			break;
	}
	return 0;
}

/* SPDX-License-Identifier: MIT */
/* Starts, watches and ends Velour's other processes. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/fault.h"

/*
 * The process gets a session of its own, and no descriptor of ours but standard error, so that it
 * outlives us and holds up no pipe. If `output` isn't -1, all that it prints goes there.
 */
pid_t process_spawn(char *const argv[], int output, struct fault *fault);

/* None of them has anything to save, and a frozen one would ignore a milder signal. Takes 0. */
void process_kill(pid_t pid);

/* The CPU time that all its threads have used; 0 if that is unknown. */
uint64_t process_cpu_nsec(pid_t pid);

/* By a signal or a debugger. */
bool process_is_stopped(pid_t pid);
/* Its main thread runs, or waits for a core or a disk. */
bool process_is_busy(pid_t pid);

/* False if the process runs a file that has since been replaced or removed. */
bool process_runs_file(pid_t pid, const char *path);

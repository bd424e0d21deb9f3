# shellcheck shell=bash
# What every script starts with.
set -euo pipefail

TOP=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)
export VELOUR_BUILD=${VELOUR_BUILD:-$TOP/build}
# The distribution's Python, which sees its packages; another may be first on the PATH.
# shellcheck disable=SC2034
PYTHON=/usr/bin/python3

# shellcheck source=scripts/lib/packages.sh
source "$TOP/scripts/lib/packages.sh"

# Runs a command, and shows its output only if it fails.
quietly() {
	local output
	output=$("$@" 2>&1) || {
		echo "$output" >&2
		return 1
	}
}

# configure [MESON_OPTION...]: sets up $VELOUR_BUILD.
configure() {
	if [ -n "${CI:-}" ]; then
		set -- -Dwerror=true "$@"
	fi
	if [ ! -f "$VELOUR_BUILD/build.ninja" ]; then
		quietly meson setup "$VELOUR_BUILD" "$TOP" "$@"
	elif [ $# -gt 0 ]; then
		quietly meson configure "$VELOUR_BUILD" "$@"
	fi
}

# build [MESON_OPTION...]
build() {
	echo "Building in $VELOUR_BUILD"
	configure "$@"
	quietly ninja -C "$VELOUR_BUILD"
}

# run_unit [MESON_TEST_ARG...]
run_unit() {
	local status=0
	rm -f "$VELOUR_BUILD/meson-logs/testlog.junit.xml"
	meson test -C "$VELOUR_BUILD" --print-errorlogs "$@" || status=$?
	if [ -n "${VELOUR_RESULTS:-}" ]; then
		cp "$VELOUR_BUILD/meson-logs/testlog.junit.xml" "$VELOUR_RESULTS/unit.xml"
	fi
	return $status
}

require_private_stack() {
	local program
	for program in pipewire pw-play wireplumber; do
		command -v "$program" >/dev/null || die "a private PipeWire needs $program. $1"
	done
}

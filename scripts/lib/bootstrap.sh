# shellcheck shell=bash
# Makes a minimal Debian in a folder.

# shellcheck disable=SC2034
CHROOTS=${VELOUR_CHROOTS:-/var/cache/velour}

# Our own apt's Debian mirror, or nothing for debootstrap's default.
mirror() {
	# shellcheck disable=SC2016
	apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 2>/dev/null | head -n 1
}

# bootstrap SUITE ROOT
bootstrap() {
	local suite=$1 root=$2 proxy=${http_proxy:-} uri
	uri=$(mirror) || true
	eval "$(apt-config shell proxy Acquire::http::Proxy 2>/dev/null)"
	http_proxy=$proxy quietly unshare --mount debootstrap --variant=minbase "$suite" "$root" \
		${uri:+"$uri"}
	apt-config dump 2>/dev/null | grep -iE '^Acquire::(https?::Proxy|Check-)' \
		>"$root/etc/apt/apt.conf.d/from-host" || true
	echo force-unsafe-io >"$root/etc/dpkg/dpkg.cfg.d/unsafe-io"
	# Tells packages not to start their services.
	printf '#!/bin/sh\nexit 101\n' >"$root/usr/sbin/policy-rc.d"
	chmod +x "$root/usr/sbin/policy-rc.d"
}

# shellcheck shell=bash
# The packages that Velour needs, and how to install the missing ones.

# A group, then the package's name for apt, dnf and pacman; "-" where none is needed.
# A package that brings a sound server belongs in a group that would_disturb_sound knows.
PACKAGES='
build       gcc                    gcc                   gcc
build       libc6-dev              glibc-devel           glibc
build       meson                  meson                 meson
build       ninja-build            ninja-build           ninja
build       pkgconf                pkgconf-pkg-config    pkgconf
build       ladspa-sdk             ladspa-devel          ladspa
build       libpipewire-0.3-dev    pipewire-devel        libpipewire
build       libsystemd-dev         systemd-devel         systemd-libs
build       libinih-dev            inih-devel            libinih
build       libjson-c-dev          json-c-devel          json-c
build       libpulse-dev           pulseaudio-libs-devel libpulse
build       libsndfile1-dev        libsndfile-devel      libsndfile
build       libsamplerate0-dev     libsamplerate-devel   libsamplerate
build       libebur128-dev         libebur128-devel      libebur128
build       libncurses-dev         ncurses-devel         ncurses
build       libavformat-dev        ffmpeg-free-devel     ffmpeg
build       libavcodec-dev         -                     -
build       libswresample-dev      -                     -
build       scdoc                  scdoc                 scdoc
demo        python3-numpy          python3-numpy         python-numpy
demo        python3-soundfile      python3-soundfile     python-soundfile
demo        python3-scipy          python3-scipy         python-scipy
demo        dbus-daemon            dbus-daemon           dbus
pipewire    pipewire-bin           pipewire-utils        pipewire-audio
wireplumber wireplumber            wireplumber           wireplumber
session     dbus-user-session      -                     -
shim        pipewire-pulse         pipewire-pulseaudio   pipewire-pulse
jack        pipewire-jack          -                     -
pulseaudio  pulseaudio             -                     -
test        libcmocka-dev          libcmocka-devel       cmocka
test        python3-pytest         python3-pytest        python-pytest
test        python3-pytest-xdist   python3-pytest-xdist  python-pytest-xdist
test        python3-pytest-rerunfailures python3-pytest-rerunfailures python-pytest-rerunfailures
test        libasound2-dev         alsa-lib-devel        alsa-lib
test        pulseaudio-utils       pulseaudio-utils      -
test        systemd                systemd               systemd
test        libglib2.0-bin         glib2                 glib2
offline     -                      ladspa                -
offline     sox                    sox                   sox
offline     ffmpeg                 /usr/bin/ffmpeg       ffmpeg
offline     zsh                    zsh                   zsh
offline     fish                   fish                  fish
offline     bash-completion        bash-completion       bash-completion
offline     locales                glibc-locale-source   -
offline     python3-dbus           python3-dbus          python-dbus
offline     python3-gi             python3-gobject-base  python-gobject
clang       clang                  clang                 clang
clang       libclang-rt-dev        compiler-rt           compiler-rt
lint        clang-format           clang-tools-extra     clang
lint        clang-tidy             -                     -
lint        shellcheck             ShellCheck            shellcheck
lint        flake8                 python3-flake8        flake8
lint        mypy                   python3-mypy          mypy
lint        git                    git                   git
package     git                    git                   git
package     build-essential        -                     -
package     debhelper              -                     -
package     lintian                -                     -
cross       gcc-aarch64-linux-gnu  -                     -
cross       libc6-dev-arm64-cross  -                     -
cross       qemu-user              -                     -
vm          qemu-system-x86        qemu-system-x86       qemu-system-x86
vm          e2fsprogs              e2fsprogs             e2fsprogs
chroot      debootstrap            debootstrap           debootstrap
chroot      debian-archive-keyring debian-keyring        debian-archive-keyring
'

die() {
	echo "${0##*/}: $*" >&2
	exit 1
}

as_root() {
	if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

runtime_dir() {
	echo "${XDG_RUNTIME_DIR:-/run/user/${SUDO_UID:-$(id -u)}}"
}

has_pipewire() {
	[ -S "${PIPEWIRE_RUNTIME_DIR:-$(runtime_dir)}/pipewire-0" ]
}

has_sound_server() {
	has_pipewire || [ -S "$(runtime_dir)/pulse/native" ]
}

# Whether installing a group could replace the desktop's sound server, or start a second one.
would_disturb_sound() {
	case $1 in
	pipewire | jack) has_sound_server && ! has_pipewire ;;
	wireplumber | session | shim) has_sound_server ;;
	# systemd would start it beside PipeWire at the next login.
	pulseaudio) has_sound_server || { [ -d /run/systemd/system ] && [ -z "${CI:-}" ]; } ;;
	*) false ;;
	esac
}

package_manager() {
	local manager
	for manager in apt-get dnf pacman; do
		if command -v "$manager" >/dev/null; then
			echo "$manager"
			return
		fi
	done
}

is_installed() {
	case $1 in
	apt-get) dpkg-query -W -f '${db:Status-Status}\n' "$2" | grep -x installed ;;
	dnf) rpm -q --whatprovides "$2" ;;
	pacman) pacman -T "$2" ;;
	esac >/dev/null 2>&1
}

install_with() {
	local manager=$1
	shift
	case $manager in
	apt-get)
		# One broken source must not stop us: the install says if a list is really missing.
		as_root apt-get -qq update || true
		as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600 \
			install --no-install-recommends --no-remove "$@"
		;;
	dnf) as_root dnf install -y --setopt=install_weak_deps=False "$@" ;;
	pacman) as_root pacman -S --needed --noconfirm "$@" ;;
	esac
}

# install_packages GROUP...
install_packages() {
	local manager group apt dnf pacman name missing=()
	manager=$(package_manager)
	if [ -z "$manager" ]; then
		echo "Found no apt, dnf or pacman. scripts/lib/packages.sh lists what Velour needs." >&2
		return
	fi
	while read -r group apt dnf pacman; do
		case $manager in
		apt-get) name=$apt ;;
		dnf) name=$dnf ;;
		pacman) name=$pacman ;;
		esac
		if [[ " $* " != *" $group "* || $name = - ]] || is_installed "$manager" "$name"; then
			continue
		elif would_disturb_sound "$group"; then
			echo "Not installing $name: it could disturb this desktop's sound server." >&2
		else
			missing+=("$name")
		fi
	done <<<"$PACKAGES"
	if [ ${#missing[@]} -gt 0 ]; then
		echo "Installing with $manager: ${missing[*]}"
		install_with "$manager" "${missing[@]}" || die "could not install the packages"
	fi
}

"""The last commit, installed in each way that we offer, with its source and build deleted."""

import contextlib
import os
import re
import shutil
import subprocess

import pytest
import soundfile

from harness import TOP, PipeWire, Recorder, play, wait_for
from harness.engines import ENGINES
from harness.signals import RATE, sine, tone_db

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="it mounts over /usr, in private")
needs_debian = pytest.mark.skipif(not shutil.which("lintian"), reason="it needs Debian's tools")

PARTS = {
    "controller": "velourctl",
    "native": "libspa-velour.so",
    "render": "velour-render",
}


def run(*args, **options):
    result = subprocess.run([str(arg) for arg in args], stdout=subprocess.PIPE,
                            stderr=subprocess.STDOUT, text=True, **options)
    assert result.returncode == 0, result.stdout[-4000:]
    return result.stdout


@pytest.fixture(scope="module")
def tarball(tmp_path_factory):
    """What `meson dist` makes of a clone."""
    work = tmp_path_factory.mktemp("dist")
    run("git", "clone", TOP.as_uri(), work / "clone")
    run("meson", "setup", work / "build", work / "clone")
    run("meson", "dist", "-C", work / "build", "--no-tests", "--formats", "gztar")
    return next((work / "build/meson-dist").glob("*.tar.gz"))


def unpack(tarball, folder):
    run("tar", "-xf", tarball, "-C", folder)
    return next(folder.glob("velour-*"))


@pytest.fixture(scope="module")
def installs(tarball, tmp_path_factory):
    """A folder for each choice of options, holding what `meson install` wrote under its root."""
    work = tmp_path_factory.mktemp("install")
    source = unpack(tarball, work)
    run("meson", "setup", source / "build", source, "-Dwerror=true")
    choices = {name: [f"--prefix=/{prefix}"] for name, prefix in
               [("usr", "usr"), ("local", "usr/local"), ("home", ".local")]}
    options = [*PARTS, "pulseaudio"]
    choices |= {f"no-{off}": [f"-D{name}={str(name != off).lower()}" for name in options]
                for off in options}
    for name, args in choices.items():
        run("meson", "configure", source / "build", *args)
        run("meson", "install", "-C", source / "build", "--destdir", work / name)
    shutil.rmtree(source)
    return work


@pytest.fixture(scope="module")
def package(tarball, tmp_path_factory):
    work = tmp_path_factory.mktemp("deb")
    source = unpack(tarball, work)
    run("dpkg-buildpackage", "--no-sign", cwd=source,
        env=os.environ | {"DEB_BUILD_OPTIONS": "nocheck"})
    shutil.rmtree(source)
    return work


@pytest.fixture
def pipewire():
    with contextlib.closing(PipeWire()) as server:
        server.start()
        yield server


def over_usr(root):
    """A command prefix under which the files of `root` seem to be installed."""
    return ["unshare", "--mount", "sh", "-ec",
            'mount -t overlay -o "lowerdir=$0/usr:/usr" overlay /usr; exec "$@"', root]


def assert_it_works(pipewire, *velourctl):
    recorder = Recorder(pipewire)
    play(pipewire, sine(20, 60, dbfs=-50))
    for engine in ENGINES:
        pipewire.run(*velourctl, "up", "--engine", engine)
        graph = pipewire.graph()
        assert bool(graph.node(graph.velour() + ".meters")) == (engine == "native")
        pipewire.run(*velourctl, "preset", "load", "default")
        wait_for(lambda: abs(tone_db(recorder.take(0.25), 20) + 45) < 0.3, "the bass boost")
        pipewire.run(*velourctl, "down")
        wait_for(lambda: abs(tone_db(recorder.take(0.25), 20) + 50) < 0.1, "the plain sound")


@needs_root
@pytest.mark.parametrize("name, prefix", [("usr", "/usr"), ("local", "/usr/local")])
def test_a_system_wide_install_works(installs, pipewire, name, prefix):
    assert_it_works(pipewire, *over_usr(installs / name), f"{prefix}/bin/velourctl")


@needs_root
@pytest.mark.parametrize("engine", ENGINES)
def test_the_service_drop_in_names_the_installed_folders(installs, pipewire, engine):
    data = installs / "local/usr/local/share/velour"
    env = dict(re.findall(r'Environment="(\w+)=(.*)"', (data / "drop-in-service.conf").read_text()))
    pipewire.spawn(*over_usr(installs / "local"), "pipewire", "-c", data / f"{engine}.conf",
                   env=env)
    pipewire.wait_for_link("velour.output", "speakers")


def test_an_install_in_the_home_folder_works(installs, pipewire):
    # The units name the place where the prefix was meant to be, which isn't this one.
    shutil.copytree(installs / "home", pipewire.home, dirs_exist_ok=True,
                    ignore=shutil.ignore_patterns("dbus-1", "systemd"))
    assert_it_works(pipewire, pipewire.home / ".local/bin/velourctl")


@pytest.mark.parametrize("off", PARTS)
def test_an_option_leaves_out_its_part_and_no_other(installs, off):
    names = {file.name for file in (installs / f"no-{off}").rglob("*")}
    assert "velour.so" in names
    assert {part for part, name in PARTS.items() if name not in names} == {off}


def test_without_pulseaudio_the_service_does_not_link_it(installs):
    def links_it(name):
        return "libpulse" in run("readelf", "-d", next((installs / name).rglob("bin/velourd")))

    assert links_it("usr") and not links_it("no-pulseaudio")


def test_only_velour_render_links_ffmpeg(installs):
    linking = {file.name for file in (installs / "usr").rglob("*")
               if file.is_file() and file.read_bytes().startswith(b"\x7fELF")
               and re.search(r"\[lib(av|swresample)", run("readelf", "-d", file))}
    assert linking == {"velour-render"}


@needs_debian
def test_velour_render_and_ffmpeg_are_in_a_package_of_their_own(package):
    main, render = (next(package.glob(f"{name}_*.deb")) for name in ("velour", "velour-render"))
    needs = run("dpkg-deb", "-f", main, "Depends", "Recommends")
    assert "libav" not in needs and "velour-render" not in needs
    assert "libavformat" in run("dpkg-deb", "-f", render, "Depends")
    assert not re.search(r"(bin|man1|completions)/velour-render", run("dpkg-deb", "-c", main))

    root = package / "both"
    for deb in (main, render):
        run("dpkg-deb", "-x", deb, root)
    assert (root / "usr/share/man/man1/velour-render.1.gz").exists()
    soundfile.write(package / "in.wav", sine(20, 2, dbfs=-50), RATE, "FLOAT")
    run(root / "usr/bin/velour-render", "in.wav", "out.flac", "--preset", "default", cwd=package,
        env={"HOME": str(package)})
    output = soundfile.read(package / "out.flac")[0]
    assert tone_db(output[RATE:], 20) == pytest.approx(-45, abs=0.3)


@needs_debian
def test_lintian_has_no_warning(package):
    run("lintian", "--fail-on", "error,warning", next(package.glob("*.changes")))


@needs_root
@needs_debian
def test_the_debian_package_works(package, pipewire):
    run("dpkg-deb", "-x", next(package.glob("velour_*.deb")), package / "root")
    assert_it_works(pipewire, *over_usr(package / "root"), "/usr/bin/velourctl")

"""An installed copy finds its own data, wherever its prefix is moved to."""

import subprocess

from measure.plugin import BUILD
from rendering import noise, write


def test_an_installed_copy_has_its_presets_manual_and_completions(home):
    subprocess.run(["meson", "install", "-C", BUILD, "--no-rebuild", "--quiet",
                    "--destdir", home / "root"], check=True)
    prefix = next(home.glob("root/**/bin/velour-render")).parents[1].rename(home / "a prefix")
    (prefix / "share/velour/presets/hall.ini").rename(prefix / "share/velour/presets/moved.ini")
    subprocess.run([prefix / "bin/velour-render", write("in.wav", noise()), "out.wav",
                    "--preset", "moved"], check=True)

    assert "Speed of the movement" in (prefix / "share/man/man7/velour-keys.7").read_text()
    for name in ("man/man1/velourctl.1", "bash-completion/completions/velourctl", "velour/complete",
                 "zsh/site-functions/_velour", "fish/vendor_completions.d/velourctl.fish"):
        assert (prefix / "share" / name).stat().st_size > 0

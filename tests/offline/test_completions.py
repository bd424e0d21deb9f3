"""Types at real shells, presses Tab and then Enter, and sees what the command was given."""

import os
import pty
import re
import select
import subprocess

import pytest

from measure.plugin import BUILD, TOP

MADE = BUILD / "conf/completions"
PROMPT = "ready:"
CASES = {
    "velourctl tog": "toggle",
    "velourctl toggle ch": "toggle|chorus",
    "velourctl preset lo": "preset|load",
    "velourctl preset load lap": "preset|load|laptop",
    "velourctl preset load My": "preset|load|My car's $(bass)",
    "velourctl device bind wi": "device|bind|wide",
    "velourctl get --json chorus.am": "get|--json|chorus.amount",
    "velourctl set input.gain -1 suppress.mo": "set|input.gain|-1|suppress.mode",
    "velourctl set suppress.stereo m": "set|suppress.stereo|mid-side",
    "velourctl up --engine n": "up|--engine|native",
    "velourctl status --w": "status|--waybar",
    "velourctl check so": "check|song.wav",
    "velour-render so": "song.wav",
    "velour-render --ta": "--tail",
    "velour-render --preset smo": "--preset|smooth",
    "velour-render --set suppress.mo\th": "--set|suppress.mode=hard",
}


def install(folder, name, target):
    """The shell's file as it is installed, but for the path of the script that it calls."""
    text = re.sub(r"'[^']*/velour/complete'", f"'{MADE}/complete'", (MADE / name).read_text())
    (folder / target).parent.mkdir(parents=True, exist_ok=True)
    (folder / target).write_text(text)


def start_bash(home):
    for program in ("velourctl", "velour-render"):
        install(home, program, f".local/share/bash-completion/completions/{program}")
    (home / "rc").write_text(f"PS1={PROMPT}\n. /usr/share/bash-completion/bash_completion\n")
    return ["bash", "--rcfile", "rc"]


def start_zsh(home):
    install(home, "_velour", "functions/_velour")
    (home / ".zshrc").write_text(
        f"PS1={PROMPT}\nfpath=(~/functions $fpath)\nautoload compinit\ncompinit -u\n")
    return ["zsh", "--no-globalrcs"]


def start_fish(home):
    for program in ("velourctl", "velour-render"):
        install(home, program + ".fish", f".config/fish/completions/{program}.fish")
    # Without this folder, fish starts to read every man page in the background.
    (home / ".local/share/fish/generated_completions").mkdir(parents=True)
    return ["fish", "-C", f"function fish_prompt; echo {PROMPT}; end"]


def await_text(terminal, pattern):
    seen = ""
    while not (found := re.search(pattern, seen, re.S)):
        assert select.select([terminal], [], [], 60)[0], seen
        seen += os.read(terminal, 4096).decode(errors="replace")
    return found


@pytest.mark.parametrize("start", [start_bash, start_zsh, start_fish])
def test_shells_complete_commands_keys_values_and_presets(start, home):
    (home / "song.wav").touch()
    (home / ".config/velour/presets").mkdir(parents=True)
    (home / ".config/velour/presets/My car's $(bass).ini").touch()
    (home / "bin").mkdir()
    for program in ("velourctl", "velour-render"):
        # On the terminal it shows its arguments; in a pipe it is the real velourctl.
        (home / "bin" / program).write_text(
            f'#!/bin/sh\n[ -t 1 ] || exec "{BUILD}/ctl/velourctl" "$@"\nIFS="|"\necho "<<$*>>"\n')
        (home / "bin" / program).chmod(0o755)

    environment = dict(os.environ, PATH=f"{home}/bin:{os.environ['PATH']}", TERM="dumb")
    ours, theirs = pty.openpty()
    shell = subprocess.Popen(["setsid", "--ctty", *start(home)], env=environment,
                             stdin=theirs, stdout=theirs, stderr=theirs)
    try:
        await_text(ours, PROMPT)
        for typed, expected in CASES.items():
            os.write(ours, f"{typed}\t\r".encode())
            assert await_text(ours, f"<<(.*)>>.*{PROMPT}")[1] == expected
    finally:
        shell.kill()
        shell.wait()
        os.close(ours), os.close(theirs)


def offered(*words):
    lines = subprocess.run(["sh", MADE / "complete", *words], capture_output=True, text=True).stdout
    return {line.split("\t")[0] for line in lines.splitlines()}


@pytest.mark.parametrize("program", ["ctl/velourctl", "render/velour-render"])
def test_help_manual_and_completions_know_the_same_words(program):
    name = os.path.basename(program)
    usage = subprocess.check_output([BUILD / program, "--help"], text=True)
    manual = (TOP / f"docs/man/{name}.1.scd").read_text()
    options = offered(name, "-")
    for verb in offered(name, "") - {":files"}:
        options |= offered(name, verb, "-")
        assert re.search(rf"\b{verb}\b", usage) and f"*{verb}" in manual
    for option in set(re.findall(r"--[a-z]+", usage)):
        assert option in options and f"*{option}*" in manual


def test_the_snippets_commands_are_valid():
    """With no bus, a good command has nothing to talk to, and a bad one is bad usage."""
    text = "".join(path.read_text() for path in (TOP / "conf/snippets").iterdir())
    commands = set(re.findall(r'velourctl ([^"\n]+)', text))
    assert len(commands) > 5
    for command in commands:
        result = subprocess.run([BUILD / "ctl/velourctl", *command.split()], capture_output=True)
        assert result.returncode == 2, command

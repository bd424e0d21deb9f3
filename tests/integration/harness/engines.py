"""The shipped configs, and what the plugin makes of the same audio with no server."""

import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from measure.plugin import process

from .pipewire import PipeWire
from .sandbox import BUILD
from .signals import Audio, trim

ENGINES = ("filter-chain", "native")
ALL_EFFECTS = {"suppress.depth": 6, "bass.gain": 10, "room.enabled": 1, "room.mix": 40,
               "chorus.enabled": 1, "chorus.amount": 50}
# The filter may run on silence for a few cycles before an app's first block arrives.
MAX_LEAD_QUANTA = 16


def shipped(name: str, values: Mapping[str, float | str] | None = None) -> str:
    """The text of a shipped config, with some of its lines edited as a user would."""
    text = (BUILD / "conf" / f"{name}.conf").read_text()
    for key, value in (values or {}).items():
        text, count = re.subn(rf"^( +{re.escape(key)} += )(\[.*\]|\S+)", rf"\g<1>{value}", text,
                              flags=re.MULTILINE)
        if count == 0:
            raise KeyError(key)
    return text


def config(server: PipeWire, name: str, values: Mapping[str, float | str] | None = None) -> Path:
    return server.write(f"{name}.conf", shipped(name, values))


def offline(server: PipeWire, audio: Audio, recording: Audio, values: Mapping[str, float],
            seconds_after: float = 0) -> Audio:
    """The plugin's output for `audio`, from its first sound, with the lead that fits `recording`.

    If no lead gives the recording's very bits, this is the output with no lead.
    """
    def with_lead(quanta: int) -> Audio:
        padding = (quanta * server.quantum, round(seconds_after * server.rate))
        return trim(np.asarray(process(np.pad(audio, (padding, (0, 0))), values, server.rate)))

    heard = trim(recording)
    outputs = (with_lead(quanta) for quanta in range(MAX_LEAD_QUANTA))
    return next((output for output in outputs if np.array_equal(heard[:len(output), :2], output)),
                with_lead(0))

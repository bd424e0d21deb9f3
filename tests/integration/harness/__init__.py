"""Private sound servers that never touch the user's own. See docs/testing.md."""

from .graph import Graph
from .pipewire import LAYOUTS, NULL_SINK, PipeWire
from .sandbox import BUILD, TOP, Sandbox, wait_for
from .streams import Recorder, Recording, play, play_and_record, pw_link, wire

__all__ = [
    "BUILD", "LAYOUTS", "NULL_SINK", "TOP", "Graph", "PipeWire", "Recorder", "Recording",
    "Sandbox", "play", "play_and_record", "pw_link", "wait_for", "wire",
]

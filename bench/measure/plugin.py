"""A minimal LADSPA host: runs velour.so over numpy arrays."""

import ctypes
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Audio = NDArray[np.floating[Any]]  # frames by channels

TOP = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("VELOUR_BUILD", TOP / "build")).resolve()
PLUGIN = BUILD / "ladspa" / "velour.so"

_Handle = ctypes.c_void_p


class _Descriptor(ctypes.Structure):
    _fields_ = [
        ("id", ctypes.c_ulong),
        ("label", ctypes.c_char_p),
        ("properties", ctypes.c_int),
        ("credits", ctypes.c_char_p * 3),
        ("port_count", ctypes.c_ulong),
        ("port_kinds", ctypes.c_void_p),
        ("port_names", ctypes.POINTER(ctypes.c_char_p)),
        ("port_hints", ctypes.c_void_p),
        ("data", ctypes.c_void_p),
        ("instantiate", ctypes.CFUNCTYPE(_Handle, ctypes.c_void_p, ctypes.c_ulong)),
        ("connect", ctypes.CFUNCTYPE(None, _Handle, ctypes.c_ulong, ctypes.c_void_p)),
        ("activate", ctypes.CFUNCTYPE(None, _Handle)),
        ("run", ctypes.CFUNCTYPE(None, _Handle, ctypes.c_ulong)),
        ("unused", ctypes.c_void_p * 3),
        ("cleanup", ctypes.CFUNCTYPE(None, _Handle)),
    ]


def process(
    audio: Audio,
    values: Mapping[str, float] | None = None,
    rate: int = 48000,
    side: Audio | None = None,
    aligned: bool = False,
) -> Audio:
    """A new instance's float32 output for stereo `audio`. Other controls keep their defaults.

    With `aligned`, the delay that the plugin reports is taken out.
    """
    library = ctypes.CDLL(str(PLUGIN))
    library.ladspa_descriptor.restype = ctypes.POINTER(_Descriptor)
    pointer = library.ladspa_descriptor(ctypes.c_ulong(0 if side is None else 1))
    plugin = pointer.contents
    index = {plugin.port_names[i].decode(): i for i in range(plugin.port_count)}

    frames = len(audio)
    ports = {key: np.array([value], np.float32) for key, value in (values or {}).items()}
    ports["latency"] = np.zeros(1, np.float32)
    for name, source in (("in", audio), ("out", None), ("side", side)):
        for channel, suffix in enumerate("lr"):
            if f"{name}_{suffix}" in index:
                # The spare 50 ms flush the delay.
                buffer = ports[f"{name}_{suffix}"] = np.zeros(frames + rate // 20, np.float32)
                if source is not None:
                    buffer[:frames] = source[:, channel]

    handle = plugin.instantiate(pointer, rate)
    try:
        for name, buffer in ports.items():
            plugin.connect(handle, index[name], buffer.ctypes.data)
        plugin.activate(handle)
        delay = int(ports["latency"][0]) if aligned else 0
        plugin.run(handle, frames + delay)
    finally:
        plugin.cleanup(handle)
    output: Audio = np.stack([ports["out_l"], ports["out_r"]], axis=1)
    return output[delay:delay + frames]

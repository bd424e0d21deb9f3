"""Calls front-end.c, which is the suppressor's own analysis."""

import ctypes
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from measure.plugin import BUILD, Audio

CELLS = 192
N_FEATURES = 32
SPECTRUM_SECONDS = 1024 / 48000
MEMORY_SECONDS = 5
TICK = 64


def cell_to_hz(cell: Audio | float) -> Audio:
    hz: Audio = 600 * (np.exp2(np.divide(cell, 36)) - 1)
    return hz


def hz_to_cell(hz: Audio | float) -> Audio:
    cell: Audio = 36 * np.log2(1 + np.divide(hz, 600))
    return cell


@cache
def _library() -> ctypes.CDLL:
    return ctypes.CDLL(str(BUILD / "train" / "front-end.so"))


def _data(array: NDArray[Any], dtype: type) -> ctypes.c_void_p:
    assert array.flags.c_contiguous and array.dtype == dtype
    return ctypes.c_void_p(array.ctypes.data)


def hop_at(rate: float) -> int:
    return TICK * round(SPECTRUM_SECONDS * rate / TICK)


def filter_in_place(audio: Audio, sections: Audio, block: int) -> None:
    """`sections` has b0, b1, b2, a1 and a2 for each block."""
    assert len(sections) * block >= len(audio)
    _library().filter(_data(audio, np.float32), ctypes.c_size_t(len(audio)),
                      _data(sections, np.float64), ctypes.c_size_t(block))


def spectra(audio: Audio, rate: float) -> Audio:
    """The power in each cell, for each hop."""
    power = np.empty((len(audio) // hop_at(rate), CELLS), np.float32)
    if _library().take_spectra(_data(audio, np.float32), ctypes.c_float(rate),
                               ctypes.c_size_t(hop_at(rate)), ctypes.c_size_t(len(power)),
                               _data(power, np.float32)):
        raise MemoryError
    return power


def features(power: Audio, readings: NDArray[np.int64], memory: float) -> tuple[Audio, Audio]:
    """The network's inputs after each of the `readings`, and the fast path's excess throughout."""
    inputs = np.empty((len(readings), CELLS, N_FEATURES), np.float32)
    excess, ended = np.full_like(power, -100), np.append(readings, -1)
    _library().take_features(_data(power, np.float32), ctypes.c_size_t(len(power)),
                             ctypes.c_float(memory), _data(ended, np.int64),
                             _data(inputs, np.float32), _data(excess, np.float32))
    return inputs, excess

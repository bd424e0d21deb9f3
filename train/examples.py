"""Turns scenes into the network's inputs, and into what each of its answers would cost."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import ndimage

import corpus
import front_end
from front_end import CELLS, MEMORY_SECONDS, N_FEATURES
from measure.plugin import Audio
from scenes import Scene, scene
from synthetic import log_uniform

# For each cell: the cost of missing a resonance, its height, and the cost of a false cut; then the
# cost of holding the fast path back, and of letting it cut.
MISSED, HEIGHT, FALSE_CUT, HELD_BACK, LET_THROUGH = range(5)
N_COSTS = 5

# A scene is read once in each of these spans of its length. The start counts most, as a resonance
# is heard until it is found.
SPANS = np.array([0.004, 0.03, 0.06, 0.1, 0.17, 0.28, 0.45, 0.63, 0.8, 0.97])
READINGS = len(SPANS) - 1
# In spectra: the time allowed for finding a resonance, and for letting go of one.
TO_FIND, TO_LET_GO = 70, 35
# The gate holds until the next reading.
AHEAD = 20
SHARE_FEATURE = 3


def _costs(played: Scene, readings: NDArray[np.int64], inputs: Audio, excess: Audio) -> Audio:
    costs = np.zeros((len(readings), CELLS, N_COSTS), np.float32)
    share = np.exp2((inputs[..., SHARE_FEATURE] - 2) * 5)
    ahead = np.minimum(readings[:, None] + np.arange(AHEAD), len(excess) - 1)
    recent = np.maximum(readings[:, None] - np.arange(TO_FIND), 0)
    excused, on_fault = np.zeros(share.shape, bool), np.zeros((*ahead.shape, CELLS), bool)
    for fault, heights in played.faults:
        on = fault.gain > 0
        if not fault.lasting:
            near = abs(np.arange(CELLS) - front_end.hz_to_cell(fault.hz)[ahead][..., None]) < 6
            on_fault |= near & (on[ahead] | on[np.maximum(ahead - 4, 0)])[..., None]
            excused |= near[:, 0] & on[recent[:, :TO_LET_GO]].any(1)[:, None]
            continue
        top = heights > 0.6 * heights.max()
        audible = share[:, top].sum(1) > 3e-6 * top.sum()
        due = on[readings] * on[recent].mean(1) * audible * np.minimum(readings / 30, 1)
        costs[..., MISSED] += due[:, None] * top / top.sum()
        costs[..., HEIGHT] += on[readings, None] * heights
        excused |= (ndimage.maximum_filter1d(heights > 0.35 * heights.max(), 3)
                    & on[recent[:, :TO_LET_GO]].any(1)[:, None])

    # A false cut costs more where the cell carries much of the loudness, or of its own third.
    local = share / (9 * ndimage.uniform_filter1d(share, 9, mode="nearest") + 1e-5)
    harm = 0.02 + 3 * share + 1.2 * local ** 2
    costs[..., FALSE_CUT] = harm * ~excused
    cutting = np.clip(excess[ahead] + 2, 0, 8) / 8
    costs[..., HELD_BACK] = (cutting * on_fault).mean(1) * 0.3
    costs[..., LET_THROUGH] = (cutting * ~on_fault).mean(1) * harm * ~excused * 3
    return costs


def _draw(sources: Sequence[tuple[list[Path], float]], random: Generator) -> Scene:
    shares = np.array([share for _, share in sources])
    paths = sources[random.choice(len(sources), p=shares / shares.sum())][0]
    path = paths[random.integers(len(paths))]
    return scene(*corpus.load(path), path.parent.name == "noises", random)


def make(sources: Sequence[tuple[list[Path], float]], n_scenes: int,
         random: Generator) -> tuple[NDArray[np.float16], NDArray[np.float16]]:
    """Inputs and costs, each by example, cell and kind. A source is clips and their share."""
    inputs = np.empty((n_scenes, READINGS, CELLS, N_FEATURES), np.float16)
    costs = np.empty((n_scenes, READINGS, CELLS, N_COSTS), np.float16)
    last = _draw(sources, random)
    for index in range(n_scenes):
        played = fresh = _draw(sources, random)
        start, length = 0, len(fresh.power)
        if random.random() < 0.2:
            start = int(random.integers(len(last.power) // 3, len(last.power)))
            played = last.then(fresh, start)
        readings = start + ((random.uniform(SPANS[:-1], SPANS[1:]) * length).astype(int)
                            + np.arange(READINGS))
        # Attack and release change the memory.
        memory = MEMORY_SECONDS * (log_uniform(random, 0.25, 4) if random.random() < 0.15 else 1)
        features, excess = front_end.features(played.power, readings, memory)
        inputs[index] = features
        costs[index] = _costs(played, readings, features, excess)
        last = fresh
    inputs, costs = inputs.reshape(-1, CELLS, N_FEATURES), costs.reshape(-1, CELLS, N_COSTS)
    # Readings in the silence before a clip's first sound
    silent = ~np.isfinite(inputs[:, 0]).all(1)
    inputs[silent] = costs[silent] = 0
    return inputs, costs

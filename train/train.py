#!/usr/bin/python3
"""Trains the suppressor's network, and writes its weights into the source tree.

It fetches about 1.4 GB of Debian's packages into FOLDER. Build first: it uses the product's own
analysis. docs/training.md has the method.
"""

import argparse
import sys
from pathlib import Path

import numpy as np
import torch

sys.path.append(str(Path(__file__).resolve().parents[1] / "bench"))

import corpus  # noqa: E402
import examples  # noqa: E402
import network  # noqa: E402
import tables  # noqa: E402

SEED = 1
SCENES = 24000
STEPS = 60000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for packages and clips, which take 10 GB")
    parser.add_argument("--scenes", type=int, default=SCENES)
    parser.add_argument("--steps", type=int, default=STEPS)
    args = parser.parse_args()

    torch.set_num_threads(1)
    torch.manual_seed(SEED)
    inputs, costs = examples.make(corpus.for_training(args.folder), args.scenes,
                                  np.random.default_rng(SEED))
    model = network.Network()
    network.fit(model, torch.from_numpy(inputs), torch.from_numpy(costs), args.steps)
    tables.write(model)


if __name__ == "__main__":
    main()

"""The network of dsp/stages/suppress/network.c, and its training."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from examples import FALSE_CUT, HEIGHT, HELD_BACK, LET_THROUGH, MISSED
from front_end import N_FEATURES

WIDTH = 16
DILATIONS = (1, 2, 4, 8, 1)
# Its outputs: the log odds of a resonance, its height, and the log odds that the fast path may cut.
N_OUTPUTS = 3
USUAL_HEIGHT_DB, DB_PER_UNIT = 12, 4

BATCH = 32
LEARNING_RATE = 0.012


class Network(nn.Module):
    """Takes and gives example by cell by kind. It is the same at every cell."""

    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Conv2d(N_FEATURES, WIDTH, 1)
        self.hidden = nn.ModuleList(nn.Conv2d(WIDTH, WIDTH, (1, 3), padding=(0, d), dilation=(1, d))
                                    for d in DILATIONS)
        self.last = nn.Conv2d(WIDTH, N_OUTPUTS, 1)

    def forward(self, inputs: Tensor) -> Tensor:
        x = self.first(inputs[:, None].permute(0, 3, 1, 2))
        for layer in self.hidden:
            x = layer(x).add_(x).relu_()
        outputs: Tensor = self.last(x).permute(0, 2, 3, 1)[:, 0]
        return outputs


def loss(outputs: Tensor, costs: Tensor) -> Tensor:
    found, height, gate = outputs.permute(2, 0, 1).contiguous()
    cost = costs.permute(2, 0, 1).contiguous()
    error = functional.smooth_l1_loss(USUAL_HEIGHT_DB + DB_PER_UNIT * height, cost[HEIGHT],
                                      reduction="none")

    def either_way(odds: Tensor, if_no: Tensor, if_yes: Tensor) -> Tensor:
        return (if_no + if_yes) * functional.softplus(odds) - if_no * odds

    total = (either_way(found, cost[MISSED], cost[FALSE_CUT]) + 0.06 * cost[MISSED] * error
             + 0.5 * either_way(gate, cost[HELD_BACK], cost[LET_THROUGH]))
    return total.sum() / len(outputs)


def _orthogonal(matrices: Tensor) -> Tensor:
    """Brings the singular values of wide matrices near 1, by Newton and Schulz's iteration."""
    x = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for gain in (2.5, 2.3, 2, 1.7, 1.5, 1.5):
        x = gain * x - (4 * gain ** 3 / 27) * (x @ x.transpose(1, 2)) @ x
    return x


def fit(network: Network, inputs: Tensor, costs: Tensor, steps: int) -> None:
    """The big matrices follow their orthogonalised momentum (Muon), and the rest follow Adam."""
    network.to(memory_format=torch.channels_last)
    matrices = [layer.weight for layer in (network.first, *network.hidden)]
    others = [p for p in network.parameters() if all(p is not matrix for matrix in matrices)]
    adam = torch.optim.Adam(others)
    momentum, total = torch.zeros(len(matrices), WIDTH, 3 * WIDTH), 0.
    for step in range(steps):
        rate = LEARNING_RATE * min((step + 1) / 100, 1 - step / steps)
        chosen = torch.randint(len(inputs), (BATCH,))
        network.zero_grad()
        value = loss(network(inputs[chosen].float()), costs[chosen].float())
        value.backward()
        adam.param_groups[0]["lr"] = rate / 3
        adam.step()
        with torch.no_grad():
            for matrix, mean in zip(matrices, momentum):
                mean[:, :matrix[0].numel()].lerp_(matrix.grad.flatten(1), 0.06)
            for matrix, move in zip(matrices, _orthogonal(momentum)):
                matrix.mul_(1 - 0.01 * rate)
                matrix.sub_(move[:, :matrix[0].numel()].reshape(matrix.shape), alpha=rate)
        total += value.item()
        if (step + 1) % 2000 == 0:
            print(f"step {step + 1} of {steps}: loss {total / 2000:.4f}", flush=True)
            total = 0

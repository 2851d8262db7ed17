"""The likeliest sequence of speakers."""

import numpy as np

from hemicycle.core.rows import Array


def viterbi(scores: Array, switch_cost: Array | float, entry_cost: Array | float = 0.0) -> Array:
    """The path through `scores`, (steps, states) log-likelihoods, with the highest sum less its costs.

    Changing state on the way into step i costs `switch_cost[i]`, and entering state k `entry_cost[k]` more. Neither is
    negative, and staying is free. For an HMM that stays with probability p, the first is
    log(p * (states - 1) / (1 - p)). Time is linear in steps * states.
    """
    steps = len(scores)
    path = np.zeros(steps, int)
    if not steps:
        return path
    costs = np.broadcast_to(switch_cost, steps)
    stayed = np.ones(scores.shape, bool)
    leader = np.zeros(steps, int)
    best = scores[0].astype(np.float64) - entry_cost
    for step in range(1, steps):
        leader[step] = best.argmax()
        switched = best[leader[step]] - costs[step] - entry_cost
        stayed[step] = best >= switched
        best = np.maximum(best, switched) + scores[step]
    path[-1] = best.argmax()
    for step in range(steps - 1, 0, -1):
        path[step - 1] = path[step] if stayed[step, path[step]] else leader[step]
    return path

"""Turn the outputs of binary machines into class probabilities.

`log_odds` and `outputs` have a row for each data row and a column for each row of the code.
"""

from collections.abc import Callable

import numpy as np

SUREST = 15.0  # log odds; keeps every class possible and the coupling well conditioned
NUDGE = 1e-9  # puts a winner ahead where probabilities tie


def softmax(logits: np.ndarray) -> np.ndarray:
    shares = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return shares / shares.sum(axis=-1, keepdims=True)


def distances(code: np.ndarray) -> np.ndarray:
    """For each two classes, the number of problems that have them on opposite sides."""
    opposed = (code > 0).T.astype(int) @ (code < 0)
    return (opposed + opposed.T)[np.triu_indices(code.shape[1], 1)]


def couple(code: np.ndarray, log_odds: np.ndarray) -> np.ndarray:
    """One-vs-one: the second method of Wu, Lin and Weng (2004), one linear solve a row."""
    classes = code.shape[1]
    first, second = code.argmax(axis=1), code.argmin(axis=1)
    wins = np.zeros((len(log_odds), classes, classes))
    wins[:, first, second] = 1 / (1 + np.exp(-np.clip(log_odds, -SUREST, SUREST)))
    wins[:, second, first] = 1 - wins[:, first, second]
    system = -wins * wins.transpose(0, 2, 1)
    system[:, range(classes), range(classes)] = (wins**2).sum(axis=1)
    # Adding ones leaves the constrained minimum in place and makes the system regular.
    solution = np.linalg.solve(system + 1, np.ones((len(wins), classes, 1)))[..., 0]
    solution = solution.clip(1e-15)
    return solution / solution.sum(axis=1, keepdims=True)


def likelihood(code: np.ndarray, log_odds: np.ndarray) -> np.ndarray:
    """Codes with every class in every problem: how likely each class's code word is.

    The machines that tell two classes apart mostly repeat each other, so their evidence is
    averaged rather than added. That changes no prediction, only its confidence.
    """
    evidence = np.clip(log_odds, -4 * SUREST, 4 * SUREST) @ code / 2
    return softmax(evidence / distances(code).mean())


def vote(code: np.ndarray, outputs: np.ndarray) -> np.ndarray:
    """The class with most votes; among equals, the one with the larger summed confidence."""
    votes = np.where(outputs > 0, 1.0, -1.0) @ code
    tied = votes == votes.max(axis=1, keepdims=True)
    return np.where(tied, outputs @ code, -np.inf).argmax(axis=1)


def put_first(probabilities: np.ndarray, winners: np.ndarray) -> np.ndarray:
    """Make each winner the most probable class, by trading places with the one that is."""
    rows, top = np.arange(len(winners)), probabilities.argmax(axis=1)
    result = probabilities.copy()
    result[rows, top] = probabilities[rows, winners]
    result[rows, winners] = probabilities[rows, top] + NUDGE
    return result / result.sum(axis=1, keepdims=True)


def knock_out(
    code: np.ndarray,
    order: np.ndarray,
    count: int,
    ask: Callable[[int, np.ndarray], np.ndarray],
) -> np.ndarray:
    """The decision DAG: the winner so far meets the next class, so a row asks K-1 machines.

    `ask(problem, rows)` gives log odds. Each match fixes the odds of its two classes, and the
    matches join all classes in a tree, so all odds follow and the last winner leads.
    """
    problem_of = np.zeros((len(order), len(order)), int)
    problem_of[code.argmax(axis=1), code.argmin(axis=1)] = range(len(code))
    problem_of += problem_of.T
    strength = np.zeros((count, len(order)))
    winners = np.full(count, order[0])
    for challenger in order[1:]:
        for winner, rows in [(w, np.flatnonzero(winners == w)) for w in np.unique(winners)]:
            problem = int(problem_of[winner, challenger])
            lead = np.clip(ask(problem, rows), -SUREST, SUREST) * code[problem, challenger]
            strength[rows, challenger] = strength[rows, winner] + lead
            winners[rows[lead > 0]] = challenger
    return put_first(softmax(strength), winners)

"""Makes a dataset of 5x6, trains a small model on it, scores its answers, and draws its failures.

Run it after `pip install .`. It writes `failures.svg` in the current folder.
"""

import json
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import ktour
import numpy as np
from numpy.typing import NDArray

BOARD, SQUARES = "5x6", 30
HIDDEN, BATCH, ROUNDS, RATE = 128, 32, 200, 0.2

Array = NDArray[Any]
random = np.random.default_rng(1)


def splits() -> tuple[Array, dict[str, list[Any]]]:
    """The training tours with all their images, and the columns of the test split."""
    with tempfile.TemporaryDirectory() as folder:
        files = ktour.dataset(
            BOARD, 1500, task="complete", given=10, seed=1, format="jsonl", output=folder
        )
        train, test = [
            [json.loads(line) for line in files[split].read_text().splitlines()]
            for split in ("train", "test")
        ]
    # No image of a training tour is in the test split, so they can all be learnt from.
    tours = ktour.images(BOARD, [row["tour"] for row in train]).reshape(-1, SQUARES)
    return tours, {name: [row[name] for row in test] for name in test[0]}


def positions(tours: Array) -> Array:
    """For each prefix of each tour, the squares that it has visited and the one that it is on."""
    steps = np.eye(SQUARES, dtype=np.float32)[tours]
    here = np.pad(steps, [(0, 0), (1, 0), (0, 0)])
    return np.concatenate([here.cumsum(axis=1), here], axis=2)


def examples(tours: Array) -> tuple[Array, Array]:
    """The positions before each step, and the exact chance of each next square in a uniform tour."""
    counts = ktour.next_counts(BOARD, tours).astype(np.float32)
    return positions(tours)[:, :-1], counts / counts.sum(axis=2, keepdims=True)


class Model:
    """A network with one hidden layer, from a position to the chance of each next square."""

    def __init__(self) -> None:
        self.first = random.normal(0, 0.1, (2 * SQUARES, HIDDEN)).astype(np.float32)
        self.second = random.normal(0, 0.1, (HIDDEN, SQUARES)).astype(np.float32)
        self.bias = np.zeros(HIDDEN, np.float32)

    def layers(self, positions: Array) -> tuple[Array, Array]:
        hidden = np.maximum(positions @ self.first + self.bias, 0)
        scores = hidden @ self.second
        odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
        return hidden, odds / odds.sum(axis=-1, keepdims=True)

    def learn(self, positions: Array, labels: Array) -> None:
        """One step down the gradient of the cross-entropy."""
        positions, labels = positions.reshape(-1, 2 * SQUARES), labels.reshape(-1, SQUARES)
        hidden, chances = self.layers(positions)
        error = RATE * (chances - labels) / BATCH / 4
        hidden_error = error @ self.second.T * (hidden > 0)
        self.second -= hidden.T @ error
        self.first -= positions.T @ hidden_error
        self.bias -= hidden_error.sum(axis=0)

    def complete(self, tours: Array) -> Array:
        """Goes on from each opening, always to the likeliest square."""
        while tours.shape[1] < SQUARES:
            _, chances = self.layers(positions(tours)[:, -1])
            tours = np.column_stack([tours, chances.argmax(axis=1)])
        return tours


def main() -> None:
    train, test = splits()
    inputs, labels = examples(train)
    model = Model()
    for _ in range(ROUNDS):
        batch = random.integers(len(train), size=BATCH)
        model.learn(inputs[batch], labels[batch])

    answers = model.complete(np.array(test["opening"]))
    reward = np.mean(ktour.rewards(answers, **test))
    print(f"It answered {len(answers)} test questions, for a mean reward of {reward:.2f}:")
    verdicts = ktour.score(BOARD, answers)
    for category, tours in Counter(verdict.category for verdict in verdicts).most_common():
        print(f"{tours:5} {category}")
    failures = [verdict for verdict in verdicts if not verdict.valid][:12]
    for verdict in failures[:3]:
        lost = verdict.completable_steps + 1
        print(f"One lost its tour at step {lost}, and at step {verdict.step}: {verdict.reason}")
    Path("failures.svg").write_text(str(ktour.draw(BOARD, failures)))


if __name__ == "__main__":
    main()

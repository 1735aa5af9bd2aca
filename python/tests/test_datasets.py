"""Datasets, and rewards as TRL asks for them."""

import json
import pickle
from pathlib import Path

import ktour
import numpy as np
import pytest
from helpers import command


def columns_of(path):
    rows = [json.loads(line) for line in path.read_text().splitlines()]
    return {name: [row[name] for row in rows] for name in rows[0]}


def test_a_dataset_is_the_commands():
    command(
        "dataset 6 5x8 -n 40 --task complete --given 10..14 --impossible 10% --seed 2 -o theirs"
    )
    files = ktour.dataset(
        ["6x6", (5, 8)], 40, task="complete", given=(10, 14), impossible=0.1, seed=2, output="ours"
    )
    for path in [*files.values(), Path("ours/README.md")]:
        assert path.read_bytes() == Path("theirs", path.name).read_bytes()


def test_a_nested_list_is_one_board():
    board = [[-1, 0, 0], [0, 0, 0]]
    files = ktour.dataset(board, 3, piece="king", split=(100, 0, 0), format="jsonl", output="data")
    assert set(columns_of(files["train"])["board"]) == {". 0 0\n0 0 0\n"}


def test_rewards_takes_the_keywords_and_the_conversations_of_trl():
    files = ktour.dataset("6x6", 50, task="complete", impossible=0.2, format="jsonl", output="data")
    columns = columns_of(files["train"])
    # As GRPOTrainer._calculate_rewards of TRL 1.21 calls a reward function.
    keywords = {"prompts": columns.pop("prompt"), "completion_ids": [[1]] * 40, **columns}
    keywords |= {"trainer_state": object(), "log_extra": print, "log_metric": print}
    for form in [
        lambda text: text,
        lambda text: [{"role": "assistant", "content": text}],
        lambda text: [{"role": "assistant", "content": [{"type": "text", "text": text}]}],
        lambda text: [
            {"role": "assistant", "content": "Answer: a1", "tool_calls": []},
            {"role": "assistant", "content": "\ud83d" + text},
            {"role": "tool", "content": "Answer: a1"},
        ],
    ]:
        assert ktour.rewards(completions=[*map(form, columns["answer"])], **keywords) == [1.0] * 40
    denials = ktour.rewards(["<answer>no tour</answer>"] * 40, **keywords)
    assert denials == [float(not solvable) for solvable in columns["solvable"]]
    assert ktour.rewards([None] * 40, **keywords) == [0.0] * 40
    with pytest.raises(ValueError, match="40 rows"):
        ktour.rewards(["a1"], **keywords)
    with pytest.raises(ValueError, match="board"):
        ktour.rewards(["a1"])


def test_a_reward_is_half_the_share_of_the_steps_that_still_lead_to_a_tour():
    tours = ktour.tours("5x5", start=0)
    answer = np.array([0, 7, 16, 13, 2, 5, 12])
    steps = (tours[:, :7] == answer).cumprod(axis=1).sum(axis=1).max()
    (verdict,) = pickle.loads(pickle.dumps(ktour.score("5x5", [answer])))
    assert (verdict.legal_steps, verdict.completable_steps) == (7, steps) and 2 < steps < 7
    question = {"board": ["5x5"], "piece": ["knight"], "closed": [False], "opening": [answer[:2]]}
    assert ktour.rewards([answer], **question) == [(steps - 2) / 23 / 2]

import json
from pathlib import Path

import pytest

from hubbub.config.load import parse
from hubbub.plan.build import Plan
from hubbub.plan.cost import estimate
from hubbub.plan.step import Cost


@pytest.fixture
def score(tmp_path, monkeypatch):
    """Of a checked corpus with 100 hours to train on, 2 of dev and 6 of test, on a cluster."""
    monkeypatch.chdir(tmp_path)
    plan = Plan(parse({"corpora": {"c": {"path": "."}}}, tmp_path), cluster=True)
    check = plan.checks["c"]
    check.folder.mkdir(parents=True)
    for split, hours in {"train": 100, "dev": 2, "test": 6}.items():
        Path(check.folder, f"supervisions_{split}.jsonl").write_text(
            f"{json.dumps({'duration': 3600})}\n" * hours
        )
    return plan.exports["c", "default"].scores["clean"]


def test_each_step_is_charged_for_the_speech_that_it_hears(score):
    decode, cost = score.lattices, Cost(10, per_shard_hour=1)
    assert [estimate(cost, step, 1) for step in (decode.model, decode, score)] == [110, 10 + 8 / 4, 18]


def test_graphs_count_and_each_retry_doubles_the_estimate(score):
    graph = score.lattices.graph
    graph.folder.mkdir(parents=True)
    (graph.folder / "HCLG.fst").write_bytes(bytes(2_000_000))
    assert [estimate(Cost(100, per_graph_mb=5), score.lattices, attempt) for attempt in (1, 2, 3)] == [
        110,
        220,
        440,
    ]

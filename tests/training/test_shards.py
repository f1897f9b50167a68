from dataclasses import replace

import numpy as np
import pytest

from hubbub.arrays import even_share
from hubbub.passes import count_sums
from hubbub.runtime import shards
from hubbub.runtime.shards import RoundOverError, Shard
from hubbub.training import em
from hubbub.training.settings import FillerModels, Map, Stage
from hubbub.training.stages import first_state, passes_of, result_of, train_stage
from hubbub.training.state import TrainingSpeech
from hubbub.workers import Workers


def train_in(shard, stage, data, before):
    speech = TrainingSpeech(data, Workers(), data.share(shard.number, shard.count))
    return result_of(
        shard.run_passes(passes_of(stage, data.frame_count), speech, first_state(speech, before))
    )


@pytest.mark.parametrize("seed", range(20))
def test_the_shares_hold_every_item_once(seed):
    random = np.random.default_rng(seed)
    sizes, count = random.integers(0, 5, random.integers(0, 12)) ** 3, random.integers(1, 6)
    assert [n for number in range(count) for n in even_share(sizes, number, count)] == list(range(len(sizes)))


@pytest.mark.parametrize(
    ("stage", "before"),
    [
        (Stage("mono"), None),
        (Stage("lda_mllt"), "tri"),
        (Stage("sat"), "lda_mllt"),
        (Map(), "sat"),
        (FillerModels(), "tri"),
    ],
)
def test_shards_train_in_their_rounds_what_one_job_trains(trained, tmp_path, stage, before):
    data, before = replace(trained.data, chosen=np.arange(28)), trained.stages.get(before)
    for _ in range(count_sums(passes_of(stage, 0))):
        for number in range(2):
            with pytest.raises(RoundOverError):
                train_in(Shard(tmp_path, 2, number, finishes=False), stage, data, before)
    shared, alone = (
        train_in(Shard(tmp_path, 2), stage, data, before),
        train_stage(stage, data, before, Workers()),
    )
    assert (
        np.mean(shared.model.hmms.phone[shared.alignment] == alone.model.hmms.phone[alone.alignment]) > 0.98
    )
    assert shared.curve == pytest.approx(alone.curve, abs=0.05)
    if isinstance(stage, Map):
        np.testing.assert_allclose(shared.model.gmm.means, alone.model.gmm.means, atol=1e-3)


@pytest.mark.parametrize(("name", "before"), [("lda_mllt", "tri"), ("sat", "lda_mllt")])
def test_an_interrupted_stage_goes_on_from_its_checkpoint(trained, tmp_path, monkeypatch, name, before):
    stage, updates, reestimate = Stage(name, last=name == "sat"), [], em.reestimate

    def failing_once(*arguments, **keywords):
        updates.append(1)
        if len(updates) == 7:
            raise KeyboardInterrupt
        return reestimate(*arguments, **keywords)

    monkeypatch.setattr(em, "reestimate", failing_once)
    monkeypatch.setattr(shards, "CHECKPOINT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        train_in(Shard(tmp_path), stage, trained.data, trained.stages[before])
    resumed = train_in(Shard(tmp_path), stage, trained.data, trained.stages[before])
    assert len(updates) == 1 + (len(resumed.curve) + 1) + (name == "sat")  # Only the failed one is repeated.
    np.testing.assert_array_equal(resumed.model.gmm.means, trained.stages[name].model.gmm.means)

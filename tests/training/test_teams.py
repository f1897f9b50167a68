from dataclasses import replace

import numpy as np
import pytest

from hubbub.team import RoundOverError, Team
from hubbub.training import em
from hubbub.training.schedule import rounds
from hubbub.training.settings import FillerModels, Map, Stage
from hubbub.training.stages import Trainer
from hubbub.workers import Workers


@pytest.mark.parametrize("seed", range(20))
def test_the_members_parts_hold_every_item_once(seed):
    random = np.random.default_rng(seed)
    sizes, size = random.integers(0, 5, random.integers(0, 12)) ** 3, random.integers(1, 6)
    assert [n for member in range(size) for n in Team(None, size, member).part(sizes)] == list(
        range(len(sizes))
    )


@pytest.mark.parametrize(
    ("stage", "before"),
    [(Stage("mono"), None), (Stage("lda_mllt"), "tri"), (Map(), "sat"), (FillerModels(), "tri")],
)
def test_a_team_trains_in_its_rounds_what_one_job_trains(trained, tmp_path, stage, before):
    data, before = replace(trained.data, chosen=np.arange(28)), trained.stages.get(before)
    before = before and before.of_part(slice(28), slice(data.features.bounds[28]))
    for _ in range(rounds(stage)):
        for member in range(2):
            with pytest.raises(RoundOverError):
                Trainer(data, Workers(), Team(tmp_path, 2, member, finishes=False))(stage, before)
    shared, alone = (Trainer(data, Workers(), team)(stage, before) for team in (Team(tmp_path, 2), Team()))
    assert (
        np.mean(shared.model.hmms.phone[shared.alignment] == alone.model.hmms.phone[alone.alignment]) > 0.98
    )
    assert shared.curve == pytest.approx(alone.curve, abs=0.05)
    if isinstance(stage, Map):
        np.testing.assert_allclose(shared.model.gmm.means, alone.model.gmm.means, atol=1e-3)


def test_an_interrupted_stage_goes_on_from_its_last_iteration(trained, tmp_path, monkeypatch):
    trainer, counted, count = Trainer(trained.data, Workers(), Team(tmp_path)), [], em.count

    def failing_once(*arguments):
        counted.append(1)
        if len(counted) == 7:
            raise KeyboardInterrupt
        return count(*arguments)

    monkeypatch.setattr(em, "count", failing_once)
    with pytest.raises(KeyboardInterrupt):
        trainer(Stage("lda_mllt"), trained.stages["tri"])
    resumed = trainer(Stage("lda_mllt"), trained.stages["tri"])
    assert len(counted) == 9 + 1
    np.testing.assert_array_equal(resumed.model.gmm.means, trained.stages["lda_mllt"].model.gmm.means)

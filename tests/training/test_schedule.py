import pytest

from hubbub.training.schedule import Schedule
from hubbub.training.settings import Stage


@pytest.mark.parametrize(("frames", "first_step"), [(500_000, 1), (1_500_000, 4), (10**8, 4)])
def test_only_growing_mixtures_of_a_large_corpus_skip_frames(frames, first_step):
    schedule = Schedule.of(Stage("sat", last=True), frames)
    steps = [
        schedule.frame_step(n, frames, schedule.gaussians_after(n - 1, 1000))
        for n in range(schedule.iterations)
    ]
    assert steps[:2] == [1, first_step]
    assert steps[-5:] == [1] * 5

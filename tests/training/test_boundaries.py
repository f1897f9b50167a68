import numpy as np
import pytest

from hubbub.training.boundaries import shifted


def alignment_of(lengths):
    entries = 2 * np.arange(1, len(lengths) + 1, dtype=np.int32)
    return np.concatenate(
        [[entry, *[entry - 1] * (n - 1)] for entry, n in zip(entries, lengths, strict=True)]
    )


def test_a_phones_states_stretch_to_its_new_edge():
    shifts = np.zeros(19)
    shifts[6] = 6
    moved = shifted(alignment_of([2, 2, 2, 4, 4, 4]), np.array([0, 6]), shifts)
    np.testing.assert_array_equal(moved, alignment_of([4, 4, 4, 2, 2, 2]))


@pytest.mark.parametrize("seed", range(20))
def test_no_shift_loses_a_state_or_a_frame(seed):
    rng = np.random.default_rng(seed)
    alignment = alignment_of(rng.integers(1, 4, 12))
    starts = np.flatnonzero(alignment % 2 == 0)[::3]
    shifts = np.zeros(len(alignment) + 1)
    shifts[starts[1:]] = rng.normal(0, 8, 3)
    moved = shifted(alignment, starts, shifts)
    lengths = np.bincount((moved - 1) // 2)
    assert len(moved) == len(alignment) and len(lengths) == 12 and lengths.all()
    np.testing.assert_array_equal(moved, alignment_of(lengths))

"""`inner_kernel` rests on a private option of Numba's, which a new pin could drop or ignore."""

from pathlib import Path

import numpy as np
import pytest
from numba.core.errors import NumbaError

import hubbub
from hubbub.jit import inner_kernel, kernel


def fill(values):
    for n in range(len(values)):
        values[n] = n


def allocate(size):
    return np.zeros(size).sum()


def test_an_inner_kernel_works_on_the_arrays_that_it_is_given():
    values = np.zeros(3)
    inner_kernel(fill)(values)
    assert values.tolist() == [0, 1, 2]


def test_only_an_inner_kernel_lacks_the_runtime_that_counts_references():
    assert kernel(allocate)(3) == 0
    with pytest.raises(NumbaError):  # Without the runtime, nothing can be allocated.
        inner_kernel(allocate)(3)


def test_no_other_module_names_the_private_option():
    modules = Path(hubbub.__file__).parent.rglob("*.py")
    assert [path.name for path in modules if "_nrt" in path.read_text()] == ["jit.py"]

import random

import pytest

from hubbub.scoring.oov import advice, unknown_word_steps


def test_an_unknown_word_has_its_own_step_and_if_missed_the_insertions_next_to_it():
    rng = random.Random(0)
    for _ in range(500):
        alignment = "".join(rng.choices("CSDII", k=rng.randrange(12)))
        words = {n: rng.choice(["known", "new"]) for n, step in enumerate(alignment) if step != "I"}
        expected = ""
        for n, step in enumerate(alignment):
            before, after = [m for m in words if m < n][-1:], [m for m in words if m > n][:1]
            missed = any(words[m] == "new" and alignment[m] != "C" for m in before + after)
            if missed if step == "I" else words[n] == "new":
                expected += step
        assert unknown_word_steps(alignment, words.values(), {"known"}) == expected


@pytest.mark.parametrize(
    ("errors", "due_to_unknown", "start"),
    [(19, 19, "There are too few"), (90, 30, "More text"), (90, 29, "More transcribed audio")],
)
def test_text_is_advised_from_a_third_of_the_errors(errors, due_to_unknown, start):
    assert advice(errors, due_to_unknown).startswith(start)

import random
import re

from hubbub.corpus.utterance import Utterance
from hubbub.scoring.optional import without_optional
from hubbub.scoring.sclite import count_errors, run_sclite


def utterance(text):
    optional = tuple(n for n, word in enumerate(re.findall(r"(?<!\S)[^\s\[]+", text)) if word[0] == "(")
    words = tuple(re.sub("[()]", "", text).split())
    return Utterance(
        id="u", speaker="s", words=words, optional=optional, recording="r", duration=1, audio=None
    )


def test_an_optional_word_is_no_error_whether_or_not_it_is_recognised():
    reference = utterance("[cough] so (uh) the (the) end")
    for hypothesis in ("so the end", "so uh the end", "so uh the the end"):
        assert without_optional(reference, hypothesis.split()) == (["so", "the", "end"],) * 2


def test_errors_are_as_many_as_sclite_counts_where_the_word_or_none_may_stand():
    rng = random.Random(0)
    texts = [" ".join(rng.choices(["a", "b", "c", "(a)", "(d)"], k=4)) for _ in range(100)]
    hypotheses = [
        [w.strip("()") if rng.random() < 0.8 else "x" for w in t.split() if w[0] != "(" or rng.random() < 0.5]
        for t in texts
    ]
    ours = count_errors([without_optional(utterance(t), h) for t, h in zip(texts, hypotheses, strict=True)])
    choices = [re.sub(r"\((.)\)", r"{ \1 / @ }", text).split() for text in texts]
    theirs = run_sclite(list(zip(choices, hypotheses, strict=True)))
    assert [counts.errors for counts in ours] == [len(steps.replace("C", "")) for steps in theirs]

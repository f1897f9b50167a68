from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from hubbub.errors import InputError
from hubbub.frontend.source import Source
from hubbub.lang.lexicon import Lexicon, Pronunciation
from hubbub.lang.pronunciation_counts import with_probabilities
from hubbub.training.data import TrainingSet
from hubbub.training.settings import Material, Questions, Stage, WholeWords
from hubbub.training.stages import train_stage
from hubbub.workers import Workers


def test_frequent_words_are_wholes_and_rare_ones_keep_their_phones(trained, kaldi):
    data = replace(trained.data, material=Material(whole_words=WholeWords(fewest=40)))
    result = train_stage(Stage("tri"), data, train_stage(Stage("mono"), data, None, Workers(2)), Workers(2))
    hmms, counts = result.model.hmms, Counter(word for words in data.transcripts for word in words)
    assert (
        set(hmms.phones.whole_words) == {word for word, count in counts.items() if count >= 40} != set(counts)
    )
    entered = hmms.phone[result.alignment[hmms.opens_phone[result.alignment]]]
    assert np.count_nonzero(entered == hmms.phones.whole_words["the"]) == counts["the"]
    result.save(kaldi.folder)
    assert f"number of pdfs {hmms.pdf_count}" in kaldi("gmm-info final.mdl")


def test_a_tree_asks_the_users_own_questions(trained):
    questions = Questions(sets={"nasal": ("M", "N", "NG", "unseen")}, clustered=False)
    hmms = train_stage(
        Stage("tri", questions=questions), trained.data, trained.stages["mono"], Workers(2)
    ).model.hmms
    nasals = " ".join(
        str(n) for n, phone in enumerate(hmms.phones.phones, 1) if phone.name in ("M", "N", "NG")
    )
    assert f"[ {nasals} ]" in hmms.tree.text


def test_a_question_without_any_known_phone_is_refused(trained):
    with pytest.raises(InputError, match="`nasal` holds none"):
        train_stage(
            Stage("tri", questions=Questions(sets={"nasal": ("m",)})),
            trained.data,
            trained.stages["mono"],
            Workers(),
        )


def test_a_subset_holds_a_share_of_each_selected_speaker(trained):
    source = Source(trained.folder / "manifests", trained.folder, trained.folder / "lexicon")
    data = TrainingSet.load([source], Material(select={"voice": "low"}, share=0.5))
    assert Counter(data.utterances[n].speaker for n in data.chosen) == {
        u.speaker: 4 for u in data.utterances if u.metadata["voice"] == "low"
    }


def test_the_pronunciation_that_was_spoken_becomes_the_likelier(trained):
    stage, lexicon = trained.stages["sat"], trained.data.lexicon

    doubled = Lexicon({"the": (*lexicon.entries["the"], Pronunciation(("DH", "IY")))})
    spoken, never = with_probabilities(doubled, stage.pronunciation_counts(trained.data)).entries["the"]
    assert spoken.probability == 1 and never.probability < 0.05

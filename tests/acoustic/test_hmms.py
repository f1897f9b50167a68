import numpy as np

from hubbub.acoustic.hmm import ContextAlignment
from hubbub.acoustic.marks import word_marks
from hubbub.acoustic.phones import UNKNOWN, PhoneSet


def test_phones_know_their_place_in_the_word():
    phones = PhoneSet.of(["a", "b"])
    assert [phones[n].symbol for n in phones.spell("aba")] == ["a_B", "b_I", "a_E"]
    assert [phones[n].symbol for n in phones.spell("a")] == ["a_S"]


def test_stress_variants_share_a_root():
    phones = PhoneSet.of(["AH0", "AH1", "T", "4"])
    assert [{phones[n].name for n in root} for root in phones.roots[2:]] == [{"4"}, {"AH0", "AH1"}, {"T"}]


def test_a_phone_unseen_in_training_borrows_the_nearest_model():
    phones = PhoneSet.of(["AH0", "T"])
    assert [phones[n].name for n in phones.spell(["AH2", "ZH"])] == ["AH0", UNKNOWN]


def test_alignments_move_to_a_new_tree_as_in_kaldi(kaldi_on_aligned, aligned, trained):
    new = trained.folder / "sat"
    expected = kaldi_on_aligned.integers(f"convert-ali mdl '{new}/final.mdl' '{new}/tree' ark:ali ark,t:-")
    visits = ContextAlignment.of(aligned.alignment, aligned.features.bounds, aligned.model.hmms)
    np.testing.assert_array_equal(
        visits.alignment(trained.stages["sat"].model.hmms), np.concatenate(expected)
    )


def test_our_graphs_give_each_state_the_pdf_that_kaldis_tree_does(kaldi_on_aligned, aligned):
    again = kaldi_on_aligned.integers(f"convert-ali mdl mdl '{aligned.mdl.parent}/tree' ark:ali ark,t:-")
    np.testing.assert_array_equal(aligned.alignment, np.concatenate(again))


def test_an_alignment_times_every_word_in_order(aligned, trained):
    words = trained.data.transcripts[0]
    marks = word_marks(aligned.alignment[aligned.features.span(0)], aligned.model.hmms, words)
    assert tuple(mark.label for mark in marks) == words
    times = [time for mark in marks for time in mark[1:]]
    assert times == sorted(times)

import numpy as np
import pytest

from hubbub.acoustic.model import AcousticModel
from hubbub.errors import InputError
from hubbub.fillers.graphs import Filler, decoding_graph, filler_loop
from hubbub.fillers.models import with_phone_loop, with_silence_filler
from hubbub.lang.lexicon import Lexicon, Pronunciation
from hubbub.search.trellis import Beams
from hubbub.search.viterbi import Observations, Search


def test_fillers_leave_the_old_numbers_alone_and_kaldi_reads_the_model(aligned, kaldi):
    old, model = aligned.model.hmms, with_silence_filler(with_phone_loop(aligned.model))
    model.save(kaldi.folder)
    new = AcousticModel.load(kaldi.folder).hmms
    np.testing.assert_array_equal(new.pdf[: len(old.pdf)], old.pdf)
    np.testing.assert_allclose(new.cost[: len(old.pdf)], old.cost, atol=1e-4)
    assert new.pdf[-1] == old.pdf[(old.phone == 1) & (old.state == 1)][0]
    assert f"num-pdfs {new.pdf_count}" in kaldi("tree-info tree")


def test_the_phone_loop_recognises_most_frames(aligned):
    model, span = with_phone_loop(aligned.model), aligned.features.span_of(range(5))
    search = Search(filler_loop(model.hmms, Filler("phones"), 3.0), model.hmms)
    found = search.best_path(
        Observations.plain(aligned.features.frames[span]), model.gmm, Beams(10, 1000)
    ).alignment
    names = np.array(["", *(phone.name for phone in model.hmms.phones.phones)])[model.hmms.phone]
    assert np.mean(names[found] == names[aligned.alignment[span]]) > 0.7


def test_a_lexicon_in_another_phone_set_is_refused(aligned, trained):
    letters = Lexicon({"dab": (Pronunciation(("d", "a", "B")),)})
    with pytest.raises(InputError, match="not trained on the lexicon's phones, such as d a"):
        decoding_graph(trained.graph, letters, aligned.model.hmms, 3.0)

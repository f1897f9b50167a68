"""The folders of a model and of its alignments."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from hubbub.arrays import Floats, bounds_of
from hubbub.export.kaldi.data import DataDirectory
from hubbub.formats.ark import write_alignments, write_matrices
from hubbub.formats.kaldi_table import write_table
from hubbub.frontend.features import CONTEXT
from hubbub.frontend.settings import Frontend
from hubbub.kaldi.objects import write_matrix
from hubbub.training.data import TrainingSet
from hubbub.training.state import TrainingSpeech, TrainingState
from hubbub.training.trained import TrainedStage
from hubbub.training.transforms import estimate_fmllr
from hubbub.workers import Workers


def write_model(folder: Path, trained: TrainedStage, frontend: Frontend) -> None:
    """Derivatives are a projection too, so Kaldi's scripts take the model of any stage for one with LDA."""
    model = trained.model
    hmms = model.hmms
    folder.mkdir(parents=True)
    model.mixtures.save(hmms, folder / "final.mdl")
    (folder / "tree").write_text(hmms.tree.with_edges_as(1).text)
    write_matrix(model.projection, folder / "final.mat")
    visits = np.bincount(trained.alignment, minlength=len(hmms.pdf))
    write_matrix(np.bincount(hmms.pdf[1:], visits[1:]), folder / "final.occs")
    write_table(folder / "splice_opts", [[f"--left-context={CONTEXT}", f"--right-context={CONTEXT}"]])
    cmvn = f"--norm-means={frontend.cmvn} --norm-vars={frontend.cmvn and frontend.unit_variance}"
    write_table(folder / "cmvn_opts", [[cmvn.lower()]])


def write_alignment(
    folder: Path,
    trained: TrainedStage,
    data: TrainingSet,
    directory: DataDirectory,
    jobs: int,
    workers: Workers,
) -> None:
    """With the speakers' transforms if the model was trained on them, in a part for each of Kaldi's jobs."""
    spans = dict(zip(data.chosen.tolist(), data.spans, strict=True))
    transforms = _transforms(trained, data, workers) if trained.model.alignment_gmm else {}
    speakers = list(directory.speakers.items())
    parts = split_speakers([len(numbers) for _, numbers in speakers], min(jobs, len(speakers)))
    write_table(folder / "num_jobs", [[len(parts)]])
    for job, part in enumerate(parts, 1):
        numbers = (n for _, numbers in speakers[part] for n in numbers)
        alignments = ((directory.ids[n].utterance, trained.alignment[spans[n]]) for n in numbers)
        write_alignments(folder / f"ali.{job}.gz", alignments)
        if transforms:
            matrices = ((name, transforms[data.features.speakers[each[0]]]) for name, each in speakers[part])
            write_matrices(folder / f"trans.{job}", matrices)


def split_speakers(utterances: Sequence[int], jobs: int) -> list[slice]:
    """The speakers that Kaldi's `split_data.sh` gives each job, from the number of each one's `utterances`.

    Jobs start with equal numbers of speakers. A cut then moves by one, for as long as that evens out the two
    jobs beside it.
    """
    before = bounds_of(list(utterances))
    cuts = [-(-job * len(utterances) // jobs) for job in range(jobs + 1)]

    def imbalance(n: int, cut: int) -> int:
        return abs(int(before[cuts[n - 1]] + before[cuts[n + 1]] - 2 * before[cut]))

    earlier = None
    while cuts != earlier:
        earlier = cuts.copy()
        for job in range(jobs):
            for n, step in ((job + 1, -1), (job, 1)):  # The job gives away its last speaker, then its first.
                if 0 < n < jobs and imbalance(n, cuts[n] + step) < imbalance(n, cuts[n]):
                    cuts[n] += step
    return [slice(first, end) for first, end in pairwise(cuts)]


def _transforms(trained: TrainedStage, data: TrainingSet, workers: Workers) -> dict[int, Floats]:
    """By the speaker's number. A stage does not keep them, so they are estimated anew on its alignment."""
    speech = TrainingSpeech(data, workers)
    state = TrainingState(trained.model, np.array(trained.alignment))
    for _ in range(3):
        estimate_fmllr(speech, state)
    speakers = speech.unadapted(state).speakers
    return {speakers[each.start]: fmllr[0].astype(np.float32) for each, fmllr in state.fmllr.items()}

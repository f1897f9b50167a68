"""From a step that hears dev and test to its decoder and its speech."""

from hubbub.acoustic.model import AcousticModel
from hubbub.backgrounds.timeline import labelled_timeline, with_labels
from hubbub.backgrounds.transforms import BackgroundModel
from hubbub.corpus.manifests import read_utterances
from hubbub.errors import InputError
from hubbub.frontend.features import Features
from hubbub.frontend.projections import heard_at
from hubbub.kaldi.fst import Fst
from hubbub.plan.steps import Extract, Listening
from hubbub.recognition.decoding import Split
from hubbub.recognition.passes import Decoder
from hubbub.workers import Workers


class Listener:
    def __init__(self, step: Listening, features: Extract, encoding: str, workers: Workers) -> None:
        self._step, self._encoding, self._workers = step, encoding, workers
        self.model = AcousticModel.load(step.model.folder)
        if rate := features.through_rate:
            if not (kept := heard_at(rate, self.model.projection, features.frontend)).any():
                raise InputError(
                    f"`test_rate`: every feature of this model needs sound above {rate // 2} Hz."
                )
            self.model = self.model.marginal(kept)
        learnt = step.backgrounds
        self.backgrounds = (
            BackgroundModel.load(learnt.folder) if learnt else BackgroundModel.none(self.model.gmm.dim)
        )

    def decoder(self, graph: Fst) -> Decoder:
        return Decoder(
            self.model, graph, self._step.settings, self._workers, self.backgrounds, self._step.following
        )

    def split(self, step: Extract, name: str) -> Split:
        following, features = self._step.following, Features.load(step.folder / name)
        utterances = with_labels(read_utterances(step.manifests.folder, name), following, self._encoding)
        if following and following.switching == "given":
            return Split(
                utterances, features, labelled_timeline(utterances, features.bounds, self.backgrounds.names)
            )
        return Split(utterances, features)

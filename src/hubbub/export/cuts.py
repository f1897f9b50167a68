"""A run's corpus as Lhotse's cuts, aligned by one of its systems."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import numpy as np
from lhotse import CutSet, MonoCut, Recording, RecordingSet, SupervisionSegment
from lhotse.cut import Cut, MixedCut, MixTrack
from lhotse.supervision import AlignmentItem

from hubbub.corpus.manifests import manifest_paths, read_utterances
from hubbub.corpus.utterance import BACKGROUND, EVENT, WORD, Utterance
from hubbub.files import new_folder
from hubbub.frontend.extract import extract, features_of
from hubbub.inference.aligner import align
from hubbub.inference.annotation import annotated
from hubbub.inference.pronouncer import Pronouncer
from hubbub.inference.segmentation import segment
from hubbub.inference.stored import StoredModel
from hubbub.lang.lexicon import Lexicon, load_lexicon
from hubbub.plan.results import Export
from hubbub.plan.steps import TESTED_SPLITS
from hubbub.progress import progress
from hubbub.training.trained import MISMATCH
from hubbub.transcript import Transcript
from hubbub.workers import Workers

log = logging.getLogger(__name__)

PHONE = "phone"


def export_lhotse(step: Export, output: Path, workers: Workers) -> None:
    """From the run in the current folder."""
    stored = StoredModel(step.folder / step.folders[0])
    manifests, train, train_lexicon = _training_split(step)
    tested = step.score.lattices.features.manifests.folder
    splits = {"train": (manifests, train)} | {s: (tested, read_utterances(tested, s)) for s in TESTED_SPLITS}
    corpus = step.score.lattices.graph.language
    pronouncer = Pronouncer(stored, corpus.settings.files, corpus.manifests.settings.encoding)
    with new_folder(output) as draft:
        for split, (folder, utterances) in splits.items():
            audible = [utterance for utterance in utterances if utterance.audio]
            words = {word for utterance in audible for word in utterance.words}
            lexicon = train_lexicon if split == "train" and train_lexicon else pronouncer(words)
            recordings = _recordings(folder, split)
            aligned = 0
            with CutSet.open_writer(draft / f"cuts_{split}.jsonl.gz") as writer:
                results = progress(_align(stored, audible, lexicon, workers), len(audible), "utterances")
                for utterance, found in zip(audible, results, strict=True):
                    recording = recordings[utterance.recording]
                    writer.write(make_cut(utterance, recording, found, stored.card.frontend.rate))
                    aligned += bool(found.words)
            log.info("cuts_%s.jsonl.gz: %d cuts, %d of them with aligned words", split, len(audible), aligned)


def make_cut(utterance: Utterance, recording: Recording, found: Transcript, rate: int) -> Cut:
    """One channel at `rate` Hz, as the model had it. Lhotse times alignments within the recording."""
    tiers = {WORD: found.words, PHONE: found.phones, EVENT: found.events, BACKGROUND: found.background}
    channels = recording.channel_ids if utterance.channel is None else [utterance.channel]
    duration = min(utterance.duration, recording.duration - utterance.start)
    supervision = SupervisionSegment(
        id=utterance.id,
        recording_id=recording.id,
        start=0.0,
        duration=duration,
        channel=channels[0],
        text=" ".join(utterance.words),
        speaker=utterance.speaker,
        gender=utterance.metadata.get("gender"),
        custom=dict(utterance.metadata),
        alignment={
            tier: [AlignmentItem(span.label, span.start, round(span.end - span.start, 3)) for span in spans]
            for tier, spans in tiers.items()
        },
    )
    recording = recording.resample(rate)
    first, *others = (
        MonoCut(utterance.id, utterance.start, duration, n, recording=recording) for n in channels
    )
    first.supervisions = [supervision]
    if not others:
        return first
    return MixedCut(
        utterance.id,
        [MixTrack(cut.perturb_volume(1 / len(channels), affix_id=False)) for cut in (first, *others)],
    )


def _recordings(manifests: Path, split: str) -> dict[str, Recording]:
    """The audio that the run wrote has paths from the run's folder."""
    listed = RecordingSet.from_jsonl(manifest_paths(manifests, split)[0])
    return {each.id: each.with_path_prefix(Path.cwd()) for each in listed}


def _training_split(step: Export) -> tuple[Path, list[Utterance], Lexicon | None]:
    """Its manifests, utterances and lexicon: as training left them, if it was trained on."""
    model = step.score.lattices.model
    corpus = step.score.lattices.graph.language.manifests
    pairs = zip(model.sources, model.lexicons, strict=True)
    source = next((source for source, lexicon in pairs if lexicon.manifests == corpus), None)
    if not (source and source.lexicon):
        return corpus.folder, read_utterances(corpus.folder, "train"), None
    repaired = _by_id(model.folder / "repaired.txt")
    causes = _by_id(model.folder / "unaligned.txt")
    utterances = [
        replace(utterance, words=tuple(repaired[utterance.id].split()))
        if utterance.id in repaired
        else utterance
        for utterance in read_utterances(source.manifests, "train")
        if causes.get(utterance.id) != MISMATCH
    ]
    return source.manifests, utterances, load_lexicon(source.lexicon)


def _by_id(path: Path) -> dict[str, str]:
    lines = path.read_text(encoding="utf-8").split("\n") if path.exists() else []
    return dict(line.rpartition("\t")[::2] for line in lines)


def _align(
    stored: StoredModel, utterances: Sequence[Utterance], lexicon: Lexicon, workers: Workers
) -> Iterator[Transcript]:
    """As `hubbub align` does it, a speaker at a time."""
    system = stored.system
    for _, group in groupby(utterances, lambda utterance: utterance.speaker):
        spoken = list(group)
        frames = list(workers.map(lambda utterance: extract(system.extractor, utterance), spoken))
        segments = segment(features_of(frames, np.zeros(len(spoken), int)), stored.card.frontend)
        results = align(system, segments, [utterance.words for utterance in spoken], lexicon, workers)
        for utterance, annotations in zip(spoken, results, strict=True):
            yield annotated(
                Transcript(path=Path(), duration=utterance.duration, start=utterance.start), annotations
            )

"""Events in training: where their HMMs start, and the labels that an alignment gives them."""

import numpy as np

from hubbub.acoustic.hmm import Hmms
from hubbub.acoustic.marks import event_marks, word_marks
from hubbub.arrays import Ints
from hubbub.errors import InputError
from hubbub.events.labels import Labelling, timed, written
from hubbub.events.settings import Events
from hubbub.events.tags import CLASSES, EventClass
from hubbub.training.data import TrainingSet


def starting_pdfs(hmms: Hmms, settings: Events) -> Ints:
    """For monophones: per pdf, the pdf that stands in for it until the events get models of their own."""
    roots = {
        hmms.phones[root[0]].root.lower(): root[0]
        for root in hmms.phones.roots
        if hmms.phones[root[0]].has_context
    }
    ties = np.arange(hmms.pdf_count)
    for name, event in hmms.phones.events.items():
        starter = 1
        if settings.start == "phone":
            similar = (
                [settings.like[name].lower()]
                if name in settings.like
                else CLASSES.get(name, EventClass()).similar
            )
            starter = next((roots[phone] for phone in similar if phone in roots), 1)
            if name in settings.like and starter == 1:
                raise InputError(
                    f"`like`: there is no phone {settings.like[name]}, only {' '.join(sorted(roots))}."
                )
        targets, borrowed = (hmms.pdf[hmms.phone == phone][::2] for phone in (event, starter))
        ties[targets] = borrowed[np.arange(len(targets)) * len(borrowed) // len(targets)]
    return ties


def aligned_labels(data: TrainingSet, alignment: Ints, hmms: Hmms) -> list[Labelling]:
    """For each chosen utterance. One that did not align keeps its marks as written."""
    labels = []
    for n, words, span in zip(data.chosen, data.words, data.spans, strict=True):
        if (path := alignment[span]).any():
            labels.append(timed(word_marks(path, hmms, words), event_marks(path, hmms)))
        else:
            labels.append(written(data.transcripts[n]))
    return labels

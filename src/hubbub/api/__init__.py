"""Using a stored model on new audio.

from hubbub.api import Model

model = Model.load("results/models/mine/default")
print(model.transcribe("speech.wav").text)
"""

from hubbub.corpus.settings import RawAudio
from hubbub.errors import InputError
from hubbub.formats.rendering import write_transcript
from hubbub.formats.review import for_review
from hubbub.inference.model import Model
from hubbub.inference.recordings import Recordings
from hubbub.transcript import Span, TranscribedUtterance, Transcript

__all__ = [
    "InputError",
    "Model",
    "RawAudio",
    "Recordings",
    "Span",
    "TranscribedUtterance",
    "Transcript",
    "for_review",
    "write_transcript",
]

"""One recording's transcripts, in any format."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from hubbub.corpus.praat import TextGrid
from hubbub.errors import InputError
from hubbub.files import replacing
from hubbub.formats.ctm import as_ctm
from hubbub.formats.eaf import EafSource, as_eaf
from hubbub.formats.jsonl import as_json
from hubbub.formats.recording import Channel, distinct_names
from hubbub.formats.rttm import as_rttm
from hubbub.formats.srt import as_srt
from hubbub.formats.suffixes import format_of
from hubbub.formats.text import as_text
from hubbub.formats.textgrid import as_textgrid
from hubbub.formats.vtt import as_vtt
from hubbub.transcript import Transcript


@dataclass(frozen=True, kw_only=True)
class Renderer:
    """What the formats need to know of a recording, besides its transcripts."""

    name: str
    nist_name: str
    """In CTM and RTTM files."""
    folder: Path
    """Where the file will be."""
    places: Mapping[str, Channel | None] = field(default_factory=dict)
    """By utterance id, any file and channel that the corpus names."""
    grid: TextGrid | None = None
    eaf: EafSource | None = None
    as_text: Callable[[Sequence[Transcript]], str] = as_text

    def render(self, format_name: str, transcripts: Sequence[Transcript]) -> str:
        match format_name:
            case "ctm":
                return as_ctm(transcripts, self.nist_name, self.places)
            case "rttm":
                return as_rttm(transcripts, self.nist_name, self.places)
            case "textgrid":
                return as_textgrid(transcripts, self.grid)
            case "eaf":
                return as_eaf(transcripts, self.folder, self.name, self.eaf)
            case "srt":
                return as_srt(transcripts)
            case "vtt":
                return as_vtt(transcripts)
            case "json":
                return as_json(transcripts)
        return self.as_text(transcripts)


def write_transcript(
    transcript: Transcript, path: str | os.PathLike[str], *, overwrite: bool = False
) -> None:
    """In the format that the suffix names."""
    path = Path(path)
    format_name = format_of(path)
    if path.exists() and not overwrite:
        raise InputError(f"{path} exists. Choose another name, or give `overwrite=True`.")
    name = transcript.path.stem
    renderer = Renderer(name=name, nist_name=distinct_names([name])[name], folder=path.parent)
    write_rendered(path, renderer.render(format_name, [transcript]))


def write_rendered(path: Path, text: str) -> None:
    """A file's name in the text may hold bytes that are no text."""
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", errors="backslashreplace")

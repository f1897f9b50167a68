"""Where the results of `transcribe`, `align`, `spot` and `assess` go."""

import argparse
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from pathlib import Path

from hubbub.api import Recordings, Transcript
from hubbub.cli.applying import say
from hubbub.corpus.praat import read_grid
from hubbub.errors import InputError
from hubbub.formats.eaf import EafSource
from hubbub.formats.recording import Channel, distinct_names
from hubbub.formats.rendering import Renderer, write_rendered
from hubbub.formats.suffixes import SUFFIXES, format_of
from hubbub.inference.recordings import file_and_tier, path_of

_ADVICE = {
    "no transcript": "no transcript: put a .txt, .lab or TextGrid beside it, or see --help",
    "no header": "no header: state --rate and --coding",
}
_SHOWN = 20
_OF_ONE_RECORDING = ("srt", "vtt", "textgrid", "eaf")


class Delivery:
    """To standard output, to one file, or to a file for each recording. All is checked before any work."""

    def __init__(
        self,
        args: argparse.Namespace,
        recordings: Recordings,
        as_text: Callable[[Sequence[Transcript]], str],
        tables: Sequence[str] = (),
    ) -> None:
        """`tables` names the files that the command adds to an output folder."""
        self._recordings = recordings
        self._as_text = as_text
        output = Path(args.output) if args.output else None
        implied = _implied_format(args.output) if output else None
        self.folder: Path | None = None if implied else output
        self._file: Path | None = output if implied else None
        self._chosen = args.format or implied or (None if self.folder else "text")
        distinct = len({path.stem for path in recordings.names}) == len(recordings.names)
        names = {path: path.stem if distinct else str(name) for path, name in recordings.names.items()}
        in_ctm = distinct_names(names.values())
        self._ctm_names = {path: in_ctm[name] for path, name in names.items()}
        self._places: dict[Path, dict[str, Channel | None]] = defaultdict(dict)
        self._tiers: dict[Path, dict[str, str]] = defaultdict(dict)
        """For each annotation file, the tier of each utterance."""
        for entry in recordings.entries:
            self._places[path_of(entry)][entry.id] = entry.file_and_channel
            file, tier = file_and_tier(entry)
            self._tiers[file][entry.id] = tier
        if self._chosen in _OF_ONE_RECORDING and not self.folder and len(recordings.names) > 1:
            raise InputError(
                f"A {SUFFIXES[self._chosen]} file holds one recording. Name a folder with --output."
            )
        for audio, path in recordings.grids.items():
            if self._format(audio) == "textgrid":
                read_grid(path, recordings.settings.encoding)
        if output:
            targets = [*map(self._target, recordings.names), *(output / name for name in tables)]
            inputs = [
                args.model,
                args.lexicon,
                getattr(args, "file", None),
                args.words,
                *recordings.grids.values(),
                *self._tiers,
                *recordings.names,
            ]
            inputs += [entry.origin for entry in recordings.entries]
            _refuse_overwriting(
                targets if self.folder else [output], list(filter(None, inputs)), args.overwrite
            )

    def __call__(self, transcripts: Iterable[Transcript], tolerated: float = 0.0) -> int:
        """Returns the exit status: 1 if more than the `tolerated` share of utterances failed."""
        counts = Counter[str]()
        guessed: dict[str, tuple[str, ...]] = {}
        whole = []
        for path, group in groupby(transcripts, key=lambda each: each.path):
            of_file = list(group)
            for each in of_file:
                counts.update(all=1, failed=bool(each.failure))
                guessed |= each.guessed
                if each.failure:
                    place = f"{path}, from {each.start:g} s" if len(of_file) > 1 else path
                    say(f"{place}: {_ADVICE.get(each.failure.partition(':')[0], each.failure)}.")
            if not (done := [each for each in of_file if each.words or not each.failure]):
                continue
            if self.folder:
                write_rendered(self._target(path), self._render(path, done))
            elif self._file:
                whole.append(self._render(path, done))
            else:
                print(self._render(path, done), end="", flush=True)
        if self._file and whole:
            write_rendered(self._file, "".join(whole))
        for heading, pronounced in (("Guessed pronunciations", True), ("No pronunciation", False)):
            if words := sorted(word for word, phones in guessed.items() if bool(phones) == pronounced):
                listed = (
                    f"{word} /{' '.join(guessed[word])}/" if pronounced else word for word in words[:_SHOWN]
                )
                more = f" and {len(words) - _SHOWN:,} more" * (len(words) > _SHOWN)
                say(f"{heading}: {', '.join(listed)}{more}. --lexicon gives your own.")
        if counts["failed"] and counts["all"] > 1:
            say(f"{counts['failed']:,} of {counts['all']:,} gave no result.")
        return int(counts["failed"] > tolerated * counts["all"])

    def _format(self, audio: Path) -> str:
        """A folder gets a copy of an ELAN file, and otherwise a TextGrid."""
        return self._chosen or ("eaf" if audio in self._recordings.eafs else "textgrid")

    def _target(self, audio: Path) -> Path:
        return (self.folder or Path()) / f"{self._recordings.names[audio]}{SUFFIXES[self._format(audio)]}"

    def _render(self, path: Path, transcripts: Sequence[Transcript]) -> str:
        recordings = self._recordings
        format_name = self._format(path)
        grid = recordings.grids.get(path) if format_name == "textgrid" else None
        eaf = recordings.eafs.get(path)
        target = self._target(path) if self.folder else self._file
        renderer = Renderer(
            name=recordings.names[path].as_posix(),
            nist_name=self._ctm_names[path],
            folder=target.parent if target else Path(),
            places=self._places[path],
            grid=read_grid(grid, recordings.settings.encoding) if grid else None,
            eaf=EafSource(eaf, self._tiers[eaf]) if eaf else None,
            as_text=self._as_text,
        )
        return renderer.render(format_name, transcripts)


def _implied_format(output: str) -> str | None:
    """None for a folder."""
    path = Path(output)
    if output.endswith("/") or path.is_dir() or not path.suffix:
        return None
    try:
        return format_of(path)
    except InputError as error:
        raise InputError(f"--output {error} For a folder of that name, end it with /.") from None


def _refuse_overwriting(targets: Sequence[Path], inputs: Sequence[Path | str], allowed: bool) -> None:
    """An earlier result may have been corrected by hand since."""
    if not (taken := [target for target in targets if target.exists()]):
        return
    resolved = {Path(path).resolve() for path in inputs}
    if clash := next((target for target in taken if target.resolve() in resolved), None):
        raise InputError(f"{clash} is an input, and would be overwritten. Choose another --output.")
    if not allowed:
        others = f", and {len(taken) - 1:,} more" * (len(taken) > 1)
        raise InputError(f"{taken[0]} exists{others}. Choose another --output, or add --overwrite.")

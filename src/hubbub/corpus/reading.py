"""A reader's access to a corpus. It notes each file touched and each problem met."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath

from hubbub.corpus.freshness import signature, user_files
from hubbub.corpus.metadata import column_name, tidy, tidy_name
from hubbub.corpus.settings import CorpusSettings
from hubbub.digests import Digests
from hubbub.errors import InputError
from hubbub.text.files import read_lines

HEADERLESS = (".raw", ".pcm", ".alaw", ".al", ".ulaw", ".ul")
CONTAINERS = (
    *(".m4a", ".m4b", ".mka", ".wma", ".webm", ".mp4", ".mov", ".mkv", ".m4v"),
    *(".3gp", ".avi", ".wmv", ".mpg", ".mpeg", ".mts", ".flv", ".ogv"),
)
"""These have a timeline of their own, on which the audio may start late."""
# Best first: where one recording lies in two codings, the earlier is taken.
AUDIO_SUFFIXES = (
    *(".wav", ".flac", ".sph", ".nist", ".wv1", ".aiff", ".aif", ".aifc"),
    *(".au", ".w64", ".caf", ".wv", ".shn"),
    *HEADERLESS,
    *(".opus", ".ogg", ".oga", *CONTAINERS[:1], ".aac", ".mp3", ".mp2", ".ac3", ".amr", *CONTAINERS[1:]),
)
MAX_FILES = 5_000_000


class Reading:
    """One pass over a corpus.

    `output` is where its manifests will go. With `digests`, it keeps the signature of all that it consults.
    """

    def __init__(
        self, settings: CorpusSettings, output: Path | None = None, digests: Digests | None = None
    ) -> None:
        self._digests = digests
        self.settings = settings
        self.output = output
        self.problems: list[str] = []
        self.notes: list[str] = []
        self.signatures: dict[str, str] = {}
        self.origins: dict[tuple[str, str], str] = {}
        """For a column that `select` asks about and one of its values, the first line that has it."""
        subsets = vars(settings.select).values()
        self._selected = {column_name(heading) for selection in subsets for heading in selection}
        self._files: dict[Path, list[Path]] = {}
        self._audio: dict[Path, dict[str, list[Path]]] = {}

    def exists(self, path: Path) -> bool:
        """Whether `path` is there. From now on a change to it makes the manifests stale."""
        name = str(path)
        if self._digests and name not in self.signatures:
            self.signatures[name] = signature(name, self._digests)
        return os.path.exists(name)  # noqa: PTH110 (unlike Path's, it takes a name that is too long)

    def lines(self, path: Path) -> Iterator[tuple[str, str]]:
        """Yield `file:line` and the text of each non-blank line."""
        self.exists(path)
        try:
            for number, line in read_lines(path, self.settings.encoding):
                yield f"{path}:{number}", line
        except InputError as error:
            self.problems.append(str(error))

    def count_lines(self, path: Path) -> int:
        """The lines that are not blank. A fault in the file is for its reader to report."""
        try:
            return sum(1 for _ in read_lines(path, self.settings.encoding))
        except InputError:
            return 0

    def note_origin(self, metadata: Mapping[str, str], origin: str) -> None:
        """Remember where metadata stands, in case `select` cannot use it."""
        if self._selected:
            for column, value in tidy(metadata).items():
                if column in self._selected:
                    self.origins.setdefault((column, value), origin)

    def children(self, folder: Path) -> list[Path]:
        """The files and subfolders of a folder, in order, without hubbub's own output."""
        return [folder / item.name for item in self._scan(folder)]

    def files(self, source: Path, *suffixes: str) -> list[Path]:
        """All files at or below `source`, or those with one of these lower-case suffixes."""
        if source not in self._files:
            self._files[source] = [source] if source.is_file() else self._walk(source)
        return [path for path in self._files[source] if not suffixes or str(path).lower().endswith(suffixes)]

    def audio_at(self, name: str, folder: Path) -> Path:
        """The file that a list in `folder` means by a path. Its root may be up to three folders higher."""
        name = name.replace("\\", "/")
        for root in [self.settings.audio] if self.settings.audio else (folder, *folder.parents[:3]):
            # macOS stores the accents in file names decomposed.
            for spelling in dict.fromkeys((name, *(unicodedata.normalize(f, name) for f in ("NFC", "NFD")))):
                if self.exists(path := root / spelling):
                    return path
        return (self.settings.audio or folder) / name

    def audio_named(self, name: str, near: Path, root: Path) -> Path | None:
        """The audio file below `root` whose path ends in `name`, suffix aside, and is closest to `near`."""
        wanted = PurePosixPath(tidy_name(name).replace("\\", "/"))
        stem = wanted.stem if wanted.suffix.lower() in AUDIO_SUFFIXES else wanted.name
        index = self._audio_index(self.settings.audio or root)
        folders = wanted.parent.parts
        found = index.get(f"{folders[-1] if folders else tidy_name(near.parent.name)}/{stem.lower()}", [])
        if folders:
            found = [p for p in found if tuple(map(tidy_name, p.parent.parts[-len(folders) :])) == folders]
        else:
            found = [path for path in found if path.parent == near.parent] or index.get(stem.lower(), [])
        if len(found) > 1:
            found = [path for path in found if tidy_name(path.stem) == stem] or found
            depths = [len(Path(os.path.commonpath([path, near])).parts) for path in found]
            found = [path for path, depth in zip(found, depths, strict=True) if depth == max(depths)]
            if other := next((path for path in found if path.parent != found[0].parent), None):
                self.problems.append(f"{near}: {name} could be {found[0]} or {other}. Set the `audio` key.")
        return best_coding(found)

    def _audio_index(self, root: Path) -> dict[str, list[Path]]:
        """Audio files by `stem` and by `folder/stem`, which stays quick where every folder has a 01.wav."""
        if root not in self._audio:
            self._audio[root] = defaultdict(list)
            for path in self.files(root, *AUDIO_SUFFIXES):
                stem = tidy_name(path.stem).lower()
                for key in (stem, f"{tidy_name(path.parent.name)}/{stem}"):
                    self._audio[root][key].append(path)
        return self._audio[root]

    def _scan(self, folder: Path) -> list[os.DirEntry[str]]:
        self.exists(folder)
        try:
            items = list(os.scandir(folder))
        except OSError as error:
            self.problems.append(f"{folder}: cannot be listed: {error.strerror}.")
            return []
        by_name = {item.name: item for item in items}
        if self.output and self.output.parent == folder:
            by_name.pop(self.output.name, None)
        return [by_name[name] for name in user_files(by_name)]

    def _walk(self, top: Path) -> list[Path]:
        files: list[Path] = []
        seen = set()  # Links may lead in a circle.
        pending = [top]
        while pending:
            folder = pending.pop()
            if (real := os.path.realpath(folder)) not in seen:
                seen.add(real)
                for item in self._scan(folder):
                    (pending if item.is_dir() else files).append(folder / item.name)
            if len(files) > MAX_FILES:
                raise InputError(f"{top} holds more than {MAX_FILES:,} files, which is the limit.")
        return sorted(files, key=str)


def best_coding(paths: list[Path]) -> Path | None:
    """Of several files of one recording, the least lossy."""
    return min(paths, key=lambda path: AUDIO_SUFFIXES.index(path.suffix.lower()), default=None)


def stem_of(path: Path) -> str:
    """What a recording and its transcript have in common: the whole path but for its suffix."""
    return unicodedata.normalize("NFC", str(path).removesuffix(path.suffix))


def by_stem(files: list[Path], *suffixes: str) -> dict[str, list[Path]]:
    """Of the files with one of these lower-case suffixes."""
    groups = defaultdict(list)
    for file in files:
        if file.suffix.lower() in suffixes:
            groups[stem_of(file)].append(file)
    return groups

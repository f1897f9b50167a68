"""Running Kaldi's and OpenFst's programs."""

import subprocess
from pathlib import Path


def run(*command: str | Path, folder: Path | None = None, stdin: bytes = b"") -> bytes:
    """Run one program, without a shell, and return its output.

    Kaldi reads pipes and offsets into file names, so give it plain names inside `folder`.
    """
    done = subprocess.run(command, cwd=folder, input=stdin, capture_output=True, check=False)
    if done.returncode:
        lines = done.stderr.decode(errors="replace").splitlines()
        cause = [line for line in lines if line.startswith(("ERROR", "ASSERT", "FATAL"))] or lines[-5:]
        raise RuntimeError("\n".join([f"{command[0]} failed with status {done.returncode}", *cause]))
    return done.stdout

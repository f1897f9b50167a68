"""Choose the subcommand, and show faults in the user's input without a traceback."""

import argparse
import gc
import importlib
import keyword
import os
import sys
from collections.abc import Sequence

from hubbub.errors import InputError

# Each is a module with `main(argv) -> int`, imported only when it is chosen.
COMMANDS = {
    "init": "write a config for the corpus in a folder",
    "check": "check the config and its corpora, without training",
    "run": "train, decode and score; takes Snakemake's flags",
    "demo": "do a whole run on a small synthetic corpus",
    "clean": "free the intermediates that the config no longer needs",
    "transcribe": "recognise audio files, or piped audio, with a stored model",
    "align": "find the times of the words and phones of transcripts",
    "spot": "find keywords",
    "assess": "score the pronunciation of a prompted utterance",
    "export": "hand a run's data, alignments and model to Kaldi or Lhotse",
    "import": "make a stored model of one that Kaldi trained",
}


def main(argv: Sequence[str]) -> int:
    listing = "\n".join(f"  {name:12}{summary}" for name, summary in COMMANDS.items())
    parser = argparse.ArgumentParser(
        prog="hubbub",
        usage="%(prog)s COMMAND [-h] ...",
        description=f"From a speech corpus to a Kaldi recogniser and result tables.\n\ncommands:\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("command", choices=COMMANDS, metavar="COMMAND", help=argparse.SUPPRESS)
    command = parser.parse_args(argv[:1] or ["--help"]).command
    module = f"{command}_" if keyword.iskeyword(command) else command
    try:
        status: int = importlib.import_module(f"hubbub.cli.{module}").main(argv[1:])
    except InputError as error:
        print(error, file=sys.stderr)
        return 1
    except BrokenPipeError:  # As after `| head`. Python would try to flush the output once more.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        print(f"{error.filename or 'hubbub'}: {error.strerror or error}.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return status


if __name__ == "__main__":
    exit_status = main(sys.argv[1:])
    gc.freeze()  # Sweeping up Numba's objects at exit takes a fifth of the time that a short file needs.
    sys.exit(exit_status)

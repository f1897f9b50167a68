"""The arguments of the benchmarks that apply a stored model to a split of a corpus."""

import argparse
from pathlib import Path


def model_and_split_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", type=Path)
    parser.add_argument("config", type=Path, help="with one corpus")
    parser.add_argument("work", type=Path, help="a scratch folder for this corpus")
    parser.add_argument("--split", default="test")
    return parser

"""Train a model of one size on a corpus, and on ten copies of it at different speeds.

    ./run python benchmarks/scaling.py CONFIG FOLDER

Prints the training time for each hour of speech, and the most memory that a job held beyond its memory maps.
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path

import psutil
import yaml
from output import show

from hubbub.config.load import load
from hubbub.frontend.features import Features
from hubbub.frontend.settings import FRAME_SECONDS
from hubbub.plan.build import Plan

SPEEDS = [0.88, 0.91, 0.94, 0.97, 1.0, 1.02, 1.05, 1.08, 1.11, 1.14]


def private_megabytes(process: psutil.Process) -> int:
    try:
        memory = process.memory_info()
    except psutil.NoSuchProcess:
        return 0
    return int(memory.rss - memory.shared) >> 20


def train(config: Path, folder: Path, speeds: list[float]) -> dict[str, float]:
    overlay = folder / f"{len(speeds)}.yaml"
    overlay.write_text(
        yaml.safe_dump({"systems": {"s": {"train": {"speeds": speeds, "leaves": 1500, "gaussians": 16_000}}}})
    )
    [trial] = Plan(load(config, overlay)).exports.values()
    command = ["run", "--until=train", "--configfile", str(config), str(overlay)]
    run = psutil.Popen([sys.executable, "-m", "hubbub.cli", *command], cwd=folder, stdout=subprocess.DEVNULL)
    peak = 0
    while run.poll() is None:
        peak = max([peak, *map(private_megabytes, run.children(recursive=True))])
        time.sleep(0.2)
    if run.returncode:
        sys.exit(1)
    frames = sum(
        len(Features.load(folder / step.folder / "train").frames) for step in trial.stages[0].features
    )
    seconds = [
        float(next(folder.glob(f"logs/train/{step.key}-*.log")).read_text().split()[-2])
        for step in trial.stages
    ]
    hours = frames * FRAME_SECONDS / 3600
    return {"hours": hours, "seconds for each": sum(seconds) / hours, "MB": peak}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("config", "folder"):
        parser.add_argument(name, type=lambda text: Path(text).resolve())
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    show(train(args.config, args.folder, speeds) for speeds in ([1.0], SPEEDS))


if __name__ == "__main__":
    main()

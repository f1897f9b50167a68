"""Make the lattices of dev and test."""

import time
from typing import TYPE_CHECKING, Any

from hubbub.acoustic.model import AcousticModel
from hubbub.frontend.features import Features
from hubbub.kaldi.fst import read_fst
from hubbub.kaldi.lattice import write_lattices
from hubbub.plan.job import running
from hubbub.plan.steps import Decode
from hubbub.recognition.passes import Decoder
from hubbub.workers import Workers

if TYPE_CHECKING:
    snakemake: Any

step: Decode = snakemake.params.step
with running(step, snakemake.log[0]):
    model, graph = AcousticModel.load(step.graph.model.folder), read_fst(step.graph.folder / "HCLG.fst")
    decoder = Decoder(model, graph, step.settings, Workers(snakemake.threads))
    for split in step.features.splits:
        started = time.process_time()
        lattices = decoder.lattices(Features.load(step.features.folder / split))
        write_lattices(lattices, step.folder / f"{split}.lat")
        (step.folder / f"{split}.seconds").write_text(str(time.process_time() - started))

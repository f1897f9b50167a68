# The config as steps, and how a rule finds the step that a job stands for.

import sys
from pathlib import Path

from hubbub.config.load import load
from hubbub.errors import InputError
from hubbub.plan.build import Plan
from hubbub.plan.code import code_digest

ALL_CORES = 16  # Snakemake lowers this to --cores. One job gains little from more.


def read_plan():
    """Our own reading of the files names lines, and knows where each relative path starts."""
    files = workflow.overwrite_configfiles or ["config.yaml"]
    return Plan(load(*files, overrides=workflow.config_settings.config, cwd=Path(workflow.workdir_init)))


try:
    plan = read_plan()
except InputError as error:
    print(error, file=sys.stderr)
    sys.exit(1)

if workflow.is_main_process:
    plan.forget_changed_corpora()

# Snakemake would give BLAS the job's cores, but hubbub's own threads have those, each with one BLAS.
shell.prefix("set -euo pipefail; export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1; ")


wildcard_constraints:
    key="[0-9a-f]+",
    corpus="[^/]+",
    system="[^/]+",


def step(rule):
    return lambda wildcards: plan.steps[rule, wildcards.key]


def needs(rule):
    return lambda wildcards: [needed.done for needed in step(rule)(wildcards).needs]


def trial(wildcards):
    return plan.trials[wildcards.corpus, wildcards.system]


def raised(amount):
    """A resource that doubles on each retry."""
    return lambda wildcards, attempt: amount * 2 ** (attempt - 1)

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
    config = load(*files, overrides=workflow.config_settings.config, cwd=Path(workflow.workdir_init))
    return Plan(config, cluster=workflow.non_local_exec or workflow.remote_exec)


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
    round="[0-9]+",
    member="[0-9]+",
    corpus="[^/]+",
    system="[^/]+",


def step(rule):
    return lambda wildcards: plan.steps[rule, wildcards.key]


def code(rule):
    return lambda wildcards: code_digest(step(rule)(wildcards).code)


def needs(rule):
    """The steps before it and, where a team carries it out, all its members' jobs of the round before."""

    def inputs(wildcards):
        own = step(rule)(wildcards)
        before = int(wildcards.get("round", own.rounds + 1)) - 1
        members = range(own.shards if own.shards > 1 and before else 0)
        return [needed.done for needed in own.needs] + [f"{own.folder}.shards/{before}-{n}" for n in members]

    return inputs


def shard_output(rule):
    return temp(touch(f"work/{rule}/{{key}}.shards/{{round}}-{{member}}"))


def member(wildcards):
    return int(wildcards.member)


def trial(wildcards):
    return plan.trials[wildcards.corpus, wildcards.system]


def raised(amount):
    """A resource that doubles on each retry."""
    return lambda wildcards, attempt: amount * 2 ** (attempt - 1)

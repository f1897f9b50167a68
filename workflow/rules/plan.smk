# The config as steps, and how a rule finds the step that a job stands for.

import functools
import gc
import sys
from pathlib import Path

from snakemake import sourcecache
from snakemake.settings.enums import Quietness

from hubbub.config.load import load
from hubbub.config.load import parse as parse_config  # Snakemake's own `parse` lives among these names.
from hubbub.errors import InputError
from hubbub.plan import lock
from hubbub.plan.build import Plan
from hubbub.plan.code import code_digest
from hubbub.plan.cost import Cost

ALL_CORES = 16  # Snakemake lowers this to --cores. One job gains little from more.
MAX_LISTED = 100  # steps. A dry run of more only counts its jobs, unless with --printshellcmds.
# The executor is not yet known when this is read, but only a cluster's takes a number of --jobs.
ON_CLUSTER = workflow.resource_settings.nodes is not None or workflow.remote_exec

# Snakemake's objects last as long as it does. Searching them for garbage takes much of a short run.
gc.freeze()
gc.set_threshold(200_000)
# For every job, Snakemake parses the path of its script three times, and slowly.
sourcecache.parse_uri = functools.cache(sourcecache.parse_uri)


def read_config():
    """Our own reading of the files names lines, and knows where each relative path starts."""
    if workflow.modifier.is_main_snakefile():
        files = workflow.overwrite_configfiles or ["config.yaml"]
        return load(*files, overrides=workflow.config_settings.config, cwd=Path(workflow.workdir_init))
    if workflow.modifier.path_modifier.prefix:
        raise InputError("hubbub's module takes no `prefix`: it writes work/, logs/ and results/.")
    return parse_config(config, Path.cwd())


def or_exit(action):
    """Snakemake would bury the message in a traceback."""
    try:
        return action()
    except (InputError, OSError) as error:
        print(error, file=sys.stderr)
        sys.exit(1)


plan = Plan(or_exit(read_config), cluster=ON_CLUSTER)

if not workflow.is_main_process:
    lock.join(watch=False)  # Before this job's Snakemake clears its outputs.
elif not lock.is_occupied():
    plan.forget_changed_corpora()


shown = workflow.output_settings
if (
    shown.dryrun
    and len(plan.steps) > MAX_LISTED
    and not (shown.quiet or shown.printshellcmds or shown.verbose)
):
    shown.quiet = {Quietness.RULES, Quietness.PROGRESS}
    print("This plan is large, so its jobs are only counted. --printshellcmds lists them.", file=sys.stderr)


onstart:
    or_exit(lock.occupy)


# Snakemake would give BLAS the job's cores, but hubbub's own threads have those, each with one BLAS.
shell.prefix("set -euo pipefail; export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1; ")


wildcard_constraints:
    key="[0-9a-f]+",
    team="[0-9a-f]+-of-[0-9]+",
    round="[0-9]+",
    member="[0-9]+",
    corpus="[^/]+",
    system="[^/]+",


def step(rule):
    return lambda wildcards: plan.steps[rule, wildcards.key]


def given(rule):
    """The step for its script, and a digest by which Snakemake sees a change in its code."""
    return {"step": step(rule), "code": lambda wildcards: code_digest(step(rule)(wildcards).code)}


def needs(rule):
    """The steps before it and, where a team carries it out, all its members' jobs of the round before."""

    def inputs(wildcards):
        own = step(rule)(wildcards)
        before = own.shards > 1 and int(wildcards.get("round", own.rounds + 1)) - 1
        return [str(needed.done) for needed in own.needs] + (own.marks(before) if before else [])

    return inputs


def estimated(rule, **costs):
    """Resources. They are left out where nothing reads them, as they slow the planning of a large study."""

    def estimate(cost):
        return lambda wildcards, attempt: cost.of(step(rule)(wildcards), attempt)

    wanted = ON_CLUSTER or workflow.resource_settings.resources
    return {name: estimate(cost) for name, cost in costs.items() if wanted}


def member(wildcards):
    return int(wildcards.member)


def trial(wildcards):
    return plan.trials[wildcards.corpus, wildcards.system]


def made_from(wildcards):
    return [own.key for own in (*trial(wildcards).scores.values(), *trial(wildcards).extras)]


def raised(amount):
    """A resource that doubles on each retry."""
    return lambda wildcards, attempt: amount * 2 ** (attempt - 1)

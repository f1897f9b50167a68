# The config as steps, and which of them have to run.

from hubbub.runtime.snakefile import Jobs

jobs = Jobs.of(workflow, config)
plan = jobs.plan


onstart:
    jobs.start()


# Snakemake would give BLAS the job's cores, but hubbub's own threads have those, each with one BLAS.
shell.prefix("set -euo pipefail; export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1; ")


wildcard_constraints:
    key="[0-9a-f]+",
    stamp="[0-9a-f]+",
    shards="[0-9a-f]+-of-[0-9]+",
    round="[0-9]+",
    shard="[0-9]+",
    corpus="[^/]+",
    system="[^/]+",

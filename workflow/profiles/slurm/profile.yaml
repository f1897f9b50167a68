# A SLURM cluster: see docs/cluster.md. The rules estimate their own memory and time.
__use_yte__: true
__definitions__:
  - from os import environ
  - from subprocess import getoutput

executor: slurm
jobs: 100 # queued or running
max-threads: 4 # cores for each job
retries: 2 # each with twice the memory and time
keep-going: true
latency-wait: 60 # seconds for a file from another node to show

default-resources:
  ?if environ.get("SBATCH_ACCOUNT"):
    slurm_account: ?repr(environ["SBATCH_ACCOUNT"])
  ?if environ.get("SBATCH_PARTITION"):
    slurm_partition: ?repr(environ["SBATCH_PARTITION"])
  # A node's own /tmp is often small, or counts as the job's memory.
  tmpdir: ?repr(environ.get("HUBBUB_SCRATCH") or "work/.scratch")
  mem_mb: 2000
  disk_mb: 0
  runtime: 30

slurm-init-seconds-before-status-checks: 10
# On the command line, a `$` or a backquote in a path would be expanded.
slurm-pass-command-as-script: true
# Without accounting, `sacct` never reports that a job has ended.
slurm-status-command: ?"sacct" if "accounting_storage/slurmdbd" in getoutput("scontrol show config") else "squeue"

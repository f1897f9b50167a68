# The config as steps, and which of them have to run.

from hubbub.runtime.snakefile import Jobs

jobs = Jobs.of(workflow, config)
plan = jobs.plan


onstart:
    jobs.start()


shell.prefix(jobs.shell_prefix)


wildcard_constraints:
    key="[0-9a-f]+",
    stamp="[0-9a-f]+",
    shards="[0-9a-f]+-of-[0-9]+",
    round="[0-9]+",
    shard="[0-9]+",
    corpus="[^/]+",
    system="[^/]+",

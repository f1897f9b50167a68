# A rule for each kind of step in hubbub.plan, which runs the script of its name.

from hubbub.plan.build import KINDS

ALL_CORES = 16  # Snakemake lowers this to --cores. One job gains little from more.


for kind in KINDS.values():

    rule:
        name:
            kind.rule
        input:
            jobs.inputs(kind),
        output:
            f"work/{kind.rule}/{{key}}/done-{{stamp}}",
        log:
            f"logs/{kind.rule}/{{key}}-{{stamp}}.log",
        priority: kind.priority
        localrule: kind.local
        threads: ALL_CORES if kind.multithreaded else 1
        resources:
            **jobs.resources(kind),
        params:
            job=jobs.job(kind),
        message:
            f"{kind.rule} {{params.job.step.label}}"
        script:
            "../../scripts/{params.job.step.rule}.py"

    if kind.shardable:

        rule:
            name:
                f"{kind.rule}_shard"
            input:
                jobs.inputs(kind),
            output:
                touch(f"work/{kind.rule}/{{key}}.partial/{{shards}}/{{round}}-{{shard}}"),
            log:
                f"logs/{kind.rule}/{{key}}.shards/{{shards}}/{{round}}-{{shard}}.log",
            threads: ALL_CORES
            resources:
                **jobs.resources(kind),
            params:
                job=jobs.job(kind),
            message:
                f"{kind.rule} {{params.job.step.label}}, shard {{wildcards.shard}} of round {{wildcards.round}}"
            script:
                "../../scripts/{params.job.step.rule}.py"

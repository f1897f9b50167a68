# Acoustic models.


rule train:
    """Train one stage."""
    input:
        needs("train"),
    output:
        "work/train/{key}/done",
    log:
        "logs/train/{key}.log",
    threads: ALL_CORES
    resources:
        mem_mb=raised(4000),
        runtime=raised(240),
    params:
        step=step("train"),
        code=code("train"),
    message:
        "train {params.step.label}"
    script:
        "../../scripts/train.py"


rule follow:
    """Learn the backgrounds' transforms."""
    input:
        needs("follow"),
    output:
        "work/follow/{key}/done",
    log:
        "logs/follow/{key}.log",
    threads: ALL_CORES
    resources:
        mem_mb=raised(4000),
        runtime=raised(60),
    params:
        step=step("follow"),
        code=code("follow"),
    message:
        "follow {params.step.label}"
    script:
        "../../scripts/follow.py"


use rule train as train_shard with:
    output:
        shard_output("train"),
    log:
        "logs/train/{key}.shards/{round}-{member}.log",
    params:
        step=step("train"),
        member=member,
    message:
        "train {params.step.label}, shard {wildcards.member} of round {wildcards.round}"

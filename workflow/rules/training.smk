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
        **estimated(
            "train",
            mem_mb=Cost(2000, per_hour=10, per_own_hour=100),
            runtime=Cost(15, per_hour=0.05, per_own_hour=3),
        ),
    params:
        **given("train"),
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
        **estimated(
            "follow",
            mem_mb=Cost(2000, per_hour=150),
            runtime=Cost(15, per_hour=3),
        ),
    params:
        **given("follow"),
    message:
        "follow {params.step.label}"
    script:
        "../../scripts/follow.py"


use rule train as train_shard with:
    output:
        touch("work/train/{key}.partial/{team}/{round}-{member}"),
    log:
        "logs/train/{key}.shards/{team}/{round}-{member}.log",
    params:
        step=step("train"),
        member=member,
    message:
        "train {params.step.label}, shard {wildcards.member} of round {wildcards.round}"

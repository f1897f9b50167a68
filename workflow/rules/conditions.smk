# Simulated changes to the audio.


rule align:
    """Find the times of the words, between which events are spliced in."""
    input:
        needs("align"),
    output:
        "work/align/{key}/done",
    log:
        "logs/align/{key}.log",
    threads: ALL_CORES
    resources:
        **estimated(
            "align",
            mem_mb=Cost(2000, per_hour=10, per_own_hour=60),
            runtime=Cost(10, per_hour=0.02, per_own_hour=1),
        ),
    params:
        **given("align"),
    message:
        "align {params.step.label}"
    script:
        "../../scripts/align.py"


rule disturb:
    """Write the audio of a condition."""
    input:
        needs("disturb"),
    output:
        "work/disturb/{key}/done",
    log:
        "logs/disturb/{key}.log",
    threads: ALL_CORES
    resources:
        **estimated(
            "disturb",
            mem_mb=Cost(3000, per_hour=10),
            runtime=Cost(15, per_hour=2),
        ),
    params:
        **given("disturb"),
    message:
        "disturb {params.step.label}"
    script:
        "../../scripts/disturb.py"


use rule align as align_shard with:
    output:
        touch("work/align/{key}.partial/{team}/{round}-{member}"),
    log:
        "logs/align/{key}.shards/{team}/{round}-{member}.log",
    params:
        step=step("align"),
        member=member,
    message:
        "align {params.step.label}, shard {wildcards.member} of round {wildcards.round}"

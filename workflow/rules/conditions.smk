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
        mem_mb=raised(2000),
        runtime=raised(60),
    params:
        step=step("align"),
        code=code("align"),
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
        mem_mb=raised(3000),
        runtime=raised(120),
    params:
        step=step("disturb"),
        code=code("disturb"),
    message:
        "disturb {params.step.label}"
    script:
        "../../scripts/disturb.py"


use rule align as align_shard with:
    output:
        shard_output("align"),
    log:
        "logs/align/{key}.shards/{round}-{member}.log",
    params:
        step=step("align"),
        member=member,
    message:
        "align {params.step.label}, shard {wildcards.member} of round {wildcards.round}"

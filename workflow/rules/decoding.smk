# From a model to scored words.


rule graph:
    """Compile HCLG."""
    input:
        needs("graph"),
    output:
        "work/graph/{key}/done",
    log:
        "logs/graph/{key}.log",
    threads: 1
    resources:
        mem_mb=raised(4000),
        runtime=raised(30),
    params:
        step=step("graph"),
        code=code("graph"),
    message:
        "graph {params.step.label}"
    script:
        "../../scripts/graph.py"


rule decode:
    """Make the lattices of dev and test."""
    input:
        needs("decode"),
    output:
        "work/decode/{key}/done",
    log:
        "logs/decode/{key}.log",
    threads: ALL_CORES
    resources:
        mem_mb=raised(4000),
        runtime=raised(240),
    params:
        step=step("decode"),
        code=code("decode"),
    message:
        "decode {params.step.label}"
    script:
        "../../scripts/decode.py"


rule score:
    """Tune the weights on dev, and count the errors on dev and test."""
    input:
        needs("score"),
    output:
        "work/score/{key}/done",
    log:
        "logs/score/{key}.log",
    threads: 1
    resources:
        mem_mb=raised(2000),
        runtime=raised(60),
    params:
        step=step("score"),
        code=code("score"),
    message:
        "score {params.step.label}"
    script:
        "../../scripts/score.py"


use rule decode as decode_shard with:
    output:
        shard_output("decode"),
    log:
        "logs/decode/{key}.shards/{round}-{member}.log",
    params:
        step=step("decode"),
        member=member,
    message:
        "decode {params.step.label}, shard {wildcards.member} of round {wildcards.round}"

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
        **estimated(
            "graph",
            mem_mb=Cost(2000, per_graph_mb=200),
            runtime=Cost(10, per_graph_mb=0.1),
        ),
    params:
        **given("graph"),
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
        **estimated(
            "decode",
            mem_mb=Cost(2000, per_own_hour=150, per_graph_mb=4),
            runtime=Cost(15, per_own_hour=20),
        ),
    params:
        **given("decode"),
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
        **estimated(
            "score",
            mem_mb=Cost(2000, per_hour=100, per_graph_mb=4),
            runtime=Cost(15, per_hour=3),
        ),
    params:
        **given("score"),
    message:
        "score {params.step.label}"
    script:
        "../../scripts/score.py"


use rule decode as decode_shard with:
    output:
        touch("work/decode/{key}.partial/{team}/{round}-{member}"),
    log:
        "logs/decode/{key}.shards/{team}/{round}-{member}.log",
    params:
        step=step("decode"),
        member=member,
    message:
        "decode {params.step.label}, shard {wildcards.member} of round {wildcards.round}"

# Lexicons and language models.


rule pronounce:
    """Find the pronunciations of the training text."""
    input:
        needs("pronounce"),
    output:
        "work/pronounce/{key}/done",
    log:
        "logs/pronounce/{key}.log",
    threads: 1
    resources:
        **estimated(
            "pronounce",
            mem_mb=Cost(2000, per_hour=4),
            runtime=Cost(30, per_hour=0.02),
        ),
    params:
        **given("pronounce"),
    message:
        "pronounce {params.step.label}"
    script:
        "../../scripts/pronounce.py"


rule language:
    """Make a language model into G, and find the pronunciations of its words."""
    input:
        needs("language"),
    output:
        "work/language/{key}/done",
    log:
        "logs/language/{key}.log",
    priority: 1  # It may find that the lexicon and the LM do not fit, which is best known before training.
    threads: 1
    resources:
        **estimated(
            "language",
            mem_mb=Cost(2000, per_hour=10, per_graph_mb=30),
            runtime=Cost(30, per_hour=0.05, per_graph_mb=0.05),
        ),
    params:
        **given("language"),
    message:
        "language {params.step.label}"
    script:
        "../../scripts/language.py"


rule choose:
    """Choose and pronounce keywords."""
    input:
        needs("choose"),
    output:
        "work/choose/{key}/done",
    log:
        "logs/choose/{key}.log",
    threads: 1
    resources:
        **estimated(
            "choose",
            mem_mb=Cost(2000, per_hour=4),
            runtime=Cost(30, per_hour=0.02),
        ),
    params:
        **given("choose"),
    message:
        "choose {params.step.label}"
    script:
        "../../scripts/choose.py"

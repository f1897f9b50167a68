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
        mem_mb=raised(2000),
        runtime=raised(30),
    params:
        step=step("pronounce"),
        code=code("pronounce"),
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
        mem_mb=raised(4000),
        runtime=raised(120),
    params:
        step=step("language"),
        code=code("language"),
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
        mem_mb=raised(2000),
        runtime=raised(30),
    params:
        step=step("choose"),
        code=code("choose"),
    message:
        "choose {params.step.label}"
    script:
        "../../scripts/choose.py"

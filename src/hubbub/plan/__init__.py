"""What a config asks for, as steps that Snakemake's rules carry out."""

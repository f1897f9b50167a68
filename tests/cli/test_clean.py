from hubbub.cli.clean import main


def test_clean_frees_the_folders_of_the_last_release_whatever_their_rules_were_called(tmp_path):
    (tmp_path / ".snakemake").mkdir()
    (tmp_path / "config.yaml").write_text("corpora: {mine: {path: corpus}}")
    key = "0123456789ab"
    for rule in ("train", "disturb", "follow", "fill", "choose", "not_ours"):
        for path in (tmp_path / "work" / rule / key / "done", tmp_path / "logs" / rule / f"{key}.log"):
            path.parent.mkdir(parents=True)
            path.touch()
    assert main(["--configfile", str(tmp_path / "config.yaml"), "--directory", str(tmp_path)]) == 0
    assert [path.parent.name for path in tmp_path.glob(f"*/*/{key}*")] == ["not_ours"] * 2

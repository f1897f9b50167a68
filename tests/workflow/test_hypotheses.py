def test_another_recognisers_output_is_scored_and_tested_beside_ours(finished, config):
    ours = finished.folder / "results/details/c/default/clean/test"
    for suffix in ("txt", "ctm"):
        (finished.folder / f"rival.{suffix}").write_text((ours / f"hypotheses.{suffix}").read_text())
    rivals = {suffix: {"hypotheses": f"rival.{suffix}"} for suffix in ("txt", "ctm")}
    finished(config | {"systems": config["systems"] | rivals})
    wer = finished.wer()
    assert wer["txt", "clean"] == wer["ctm", "clean"] == wer["default", "clean"]
    assert len(finished.table("tables/significance.tsv")) == 3

import logging

from snakemake_interface_logger_plugins.common import LogEvent

from hubbub.cli.console import ConsoleFilter


def test_a_failure_on_a_cluster_shows_the_verdict_and_the_first_log_that_says_anything(tmp_path):
    ours, slurms = tmp_path / "ours.log", tmp_path / "slurm.log"
    ours.touch()
    slurms.write_text("routine\n" * 50 + "the cause\n")
    job = {"jobid": 1, "rule_name": "train", "rule_msg": "OUT_OF_MEMORY", "log": [str(ours), str(slurms)]}
    record = logging.makeLogRecord({"event": LogEvent.JOB_ERROR, **job})
    assert ConsoleFilter(brief=True, remote=True).filter(record)
    first, *middle, last = record.getMessage().splitlines()
    assert (first.strip(), middle[-1].strip(), len(middle)) == ("OUT_OF_MEMORY", "the cause", 10)
    assert last == f"The step `train` failed; see {ours} and {slurms}"

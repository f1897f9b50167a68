"""Run the workflow on a one-node SLURM of its own, and compare the tables with a local run's.

    ./run python tests/cluster/one_node.py [FOLDER]

It needs root, and Debian's slurm-wlm, munge and iproute2. The daemons have a network of their own with only
loopback, keep everything in a temporary folder, and are stopped at the end. A SLURM that is already set up is
neither used nor changed.
"""

import contextlib
import csv
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import yaml

DEMO = Path(__file__).resolve().parents[2] / "demo"
PATH = os.pathsep.join([os.environ["PATH"], "/usr/sbin"])
SLURM_CONF = """
ClusterName=hubbub
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=6817
SlurmdPort=6818
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd.log
JobCompType=jobcomp/filetxt
JobCompLoc={folder}/jobs.txt
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=node NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=8 RealMemory=32000
PartitionName=other Nodes=node Default=YES State=UP
PartitionName=speech Nodes=node State=UP
"""


def leave_the_network():
    """srun listens on every address, whatever the settings. This also shows that jobs need no network."""
    os.unshare(os.CLONE_NEWNET | os.CLONE_NEWUTS)
    socket.sethostname("localhost")
    # The resolver takes a machine with no address but 127.0.0.1 for one without IPv4.
    for command in ("link set lo up", "address add 127.0.0.2/8 dev lo"):
        subprocess.run(["ip", *command.split()], env={"PATH": PATH}, check=True)


def wait_until(ready, what):
    deadline = time.monotonic() + 60
    while not ready():
        if time.monotonic() > deadline:
            sys.exit(f"Gave up waiting for {what}.")
        time.sleep(0.2)


@contextlib.contextmanager
def cluster():
    """The variables by which commands reach it, and its record of finished jobs."""
    leave_the_network()
    with tempfile.TemporaryDirectory(prefix="hubbub-slurm-") as name, contextlib.ExitStack() as stack:
        folder = Path(name)
        folder.chmod(0o755)  # munged insists that its socket can be reached.
        conf = folder / "slurm.conf"
        conf.write_text(SLURM_CONF.format(folder=folder))
        for each in ("state", "spool", "bin"):
            (folder / each).mkdir()
        # The plugin hides SLURM_CONF from srun, which would then read /etc/slurm.
        (folder / "bin/srun").write_text(f'#!/bin/sh\nSLURM_CONF={conf} exec {shutil.which("srun")} "$@"\n')
        (folder / "bin/srun").chmod(0o755)
        (folder / "munge.key").touch(0o600)
        (folder / "munge.key").write_bytes(os.urandom(128))
        variables = {**os.environ, "SLURM_CONF": str(conf), "PATH": f"{folder / 'bin'}{os.pathsep}{PATH}"}

        def start(*command):
            log = stack.enter_context((folder / f"{command[0]}.out").open("w"))
            daemon = subprocess.Popen(command, env=variables, stdout=log, stderr=log)
            stack.callback(daemon.wait)
            stack.callback(daemon.terminate)

        def ask(*command):
            return subprocess.run(command, env=variables, capture_output=True, text=True).stdout.strip()

        def drain():
            ask("scancel", "--me")
            wait_until(lambda: not ask("squeue", "--noheader"), "the jobs to end")

        files = (f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed"))
        start("munged", "--foreground", f"--socket={folder}/munge.socket", *files)
        wait_until((folder / "munge.socket").exists, "munged")
        start("slurmctld", "-D")
        start("slurmd", "-D", "-N", "node")
        wait_until(lambda: ask("sinfo", "--noheader", "--format=%t") == "idle", "the node")
        stack.callback(drain)
        yield variables, folder / "jobs.txt"


def run(folder, *flags, variables):
    command = [sys.executable, "-m", "hubbub.cli", "run", "--configfile", folder.parent / "config.yaml"]
    command += ["--directory", folder, *flags]
    subprocess.run(command, env=variables, check=True)


def tables(folder):
    """Every table, less the real-time factors."""
    found = {}
    for path in folder.glob("results/tables/*.tsv"):
        with path.open() as file:
            found[path.name] = [row | {"rtf": ""} for row in csv.DictReader(file, delimiter="\t")]
    return found


def stamps(folder):
    return {path: path.read_text() for path in folder.glob("work/*/*/done")}


def main(top):
    corpus = {"path": str(DEMO / "corpus"), "lexicon": str(DEMO / "lexicon.txt")}
    system = {"train": {"stage": "mono"}}  # Each iteration is a round of jobs, which takes seconds.
    config = {"corpora": {"demo": corpus}, "systems": {"default": system}, "shards": 2}
    top.mkdir(parents=True, exist_ok=True)
    (top / "config.yaml").write_text(yaml.safe_dump(config))
    local, remote = top / "local", top / "on the cluster"
    with cluster() as (variables, record):
        variables["SBATCH_PARTITION"] = "speech"
        run(local, variables=variables)
        run(remote, "--profile", "slurm", "--slurm-init-seconds-before-status-checks=6", variables=variables)
        finished = stamps(remote)
        run(remote, variables=variables)
        jobs = record.read_text().splitlines()
    assert jobs and all("JobState=COMPLETED" in job and "Partition=speech" in job for job in jobs), jobs
    assert tables(local)["wer.tsv"] and tables(remote) == tables(local)
    assert stamps(remote) == finished, "a local run did the cluster's steps again"
    print(f"{len(jobs)} SLURM jobs gave the same tables as a local run.")


if __name__ == "__main__":
    if os.geteuid() or not all(shutil.which(name, path=PATH) for name in ("munged", "slurmd", "ip")):
        sys.exit("This needs root, and `apt install slurm-wlm munge iproute2`.")
    with tempfile.TemporaryDirectory(prefix="hubbub-cluster-") as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch).absolute())

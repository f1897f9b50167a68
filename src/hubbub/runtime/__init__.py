"""What surrounds a job: its record, log, lock, shards and checkpoints, and what it leaves behind."""

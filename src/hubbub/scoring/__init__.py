"""Error counts, tuning on dev, intervals and significance tests."""

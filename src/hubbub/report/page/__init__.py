"""The report and its page of samples. Each is one file, with no script and nothing to fetch."""

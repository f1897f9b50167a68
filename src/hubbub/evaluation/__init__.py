"""Running inference on dev and test: tuning on the one, and measuring both."""

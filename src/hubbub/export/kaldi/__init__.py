"""A run as the folder of a Kaldi recipe."""

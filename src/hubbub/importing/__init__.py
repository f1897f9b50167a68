"""Taking in a model that Kaldi's own recipes trained. Its files are read as data, and never run."""

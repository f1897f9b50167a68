"""From a speech corpus to a Kaldi GMM-HMM recogniser and result tables."""

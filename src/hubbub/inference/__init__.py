"""The one way from a model and audio to words, alignments, hits and scores."""

"""Seeded changes to the audio of a corpus, with their true labels."""

"""From features and transcripts to an acoustic model."""

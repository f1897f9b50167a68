"""Linear transforms that fit features to a model."""

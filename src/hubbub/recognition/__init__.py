"""From a trained model and features to words."""

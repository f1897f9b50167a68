"""Text files, and the one normalisation of the words in them."""

"""From a corpus as its owner keeps it to Lhotse manifests."""

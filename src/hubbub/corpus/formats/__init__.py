"""One reader for each corpus format; `registry` lists them."""

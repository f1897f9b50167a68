"""Following a background that changes while someone speaks: asynchronous factorised CMLLR."""

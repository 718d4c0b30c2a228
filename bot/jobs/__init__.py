"""Running work in the background: one try at a time, again after a failure, and on any replica."""

"""Grows the lexicon from a stream of posts, and brings its snapshots to the classifier."""

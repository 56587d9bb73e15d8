"""Seeds, counts and snapshots of the growing PMI lexicon."""

"""Training. Needs the `train` extra; nothing that serves a model imports it."""

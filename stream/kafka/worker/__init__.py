"""The Faust worker, which turns the posts topic into labels and dead letters."""

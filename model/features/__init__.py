"""The hand-made features of the SVMs. Training and serving both get them from here."""

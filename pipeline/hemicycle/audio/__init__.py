"""Features of the sound: speech segments and their speaker embeddings."""

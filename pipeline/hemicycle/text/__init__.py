"""What is said: words from Whisper or from the user's transcripts."""

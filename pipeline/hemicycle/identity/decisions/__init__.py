"""What users have decided, and how it is applied to the labels."""

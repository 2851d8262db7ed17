"""A run over recordings: its inputs, its driver and its stages; and sweeps of settings."""

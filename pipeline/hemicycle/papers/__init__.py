"""The two published baselines, and the descriptors that only they use."""

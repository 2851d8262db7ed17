"""The steps of a run, as plain functions: plan, extract, thread, fit, label, link; and score."""

"""The process that leads a run: it decides what is left to do, and hands the stages to an engine."""

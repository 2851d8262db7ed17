"""Removing a person or a session for good.

The erasure is first written to the log. The link stage then takes it out of the tables and the other stores, and
`runs.stages.erase` out of the features. Each step shows whether it is done, so an interrupted one is taken up again.
"""

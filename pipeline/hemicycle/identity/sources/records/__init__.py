"""The official record: a verbatim report without times, which is aligned with a session's words."""

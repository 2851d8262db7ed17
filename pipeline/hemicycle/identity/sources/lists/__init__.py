"""Matching one session's speakers to the rows of an official speaker list.

The model: a speaker has one of the list's names, or is not listed. Most speeches of a listed speaker have a row, in
order, near their start plus one offset for the session. A few rows match nothing. Every likelihood here is a ratio
against a list that has nothing to do with the recording, so such a list names nobody.
"""

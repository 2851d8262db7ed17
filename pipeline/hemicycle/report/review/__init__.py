"""`hemicycle review`: the report's pages, served on this machine, with editing."""

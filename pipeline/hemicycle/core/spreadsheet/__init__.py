"""The tables that people and spreadsheets save and open."""

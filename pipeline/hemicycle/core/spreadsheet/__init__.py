"""The CSV files that people and spreadsheets save and open."""

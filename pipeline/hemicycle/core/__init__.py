"""What every layer shares: intervals, rows, FLsD, settings, storage and spreadsheets."""

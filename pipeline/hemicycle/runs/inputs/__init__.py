"""From what a user names to recordings that the catalog knows."""

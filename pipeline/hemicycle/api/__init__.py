"""The Python entry points. The package itself offers them, and loads each on first use."""

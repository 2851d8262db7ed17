"""The register: the members of a parliament, to whom the names from every source are matched."""

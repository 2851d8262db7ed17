"""The apostrophe that keeps "=x" as text in a spreadsheet, as a pattern and its replacement for `re` or Arrow."""

_FORMULA = r"('*[=+\-@\t\r])"  # apostrophes in front count too, so that removing one restores any text

GUARD = f"^{_FORMULA}", r"'\1"
UNGUARD = f"^'{_FORMULA}", r"\1"

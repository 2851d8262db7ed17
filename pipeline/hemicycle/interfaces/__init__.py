"""What a method or an extractor must provide, and the registry in which a run finds them."""

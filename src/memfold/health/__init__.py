"""Check a store: the rules of `lint` and `review`, and the checks of `doctor`."""

"""One module for each suite, with a function `measure(run: Run) -> Iterator[Row]`."""

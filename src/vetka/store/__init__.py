"""Tables, migrations and queries: the only SQL, and the only code that knows which database it is."""

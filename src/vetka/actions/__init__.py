"""One file for each write. An action checks permission. Only long work takes several transactions."""

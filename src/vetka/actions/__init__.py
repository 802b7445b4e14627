"""One file for each write. An action checks permission, and is all or nothing."""

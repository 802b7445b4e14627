"""The full-text index. It holds `domain.search`'s terms, by the comment's row number.

Its two forms have no common definition, so migrations create them from plain SQL.
"""

from sqlalchemy import column, table

SEARCH_TABLE = "comment_search"

search = table(SEARCH_TABLE, column("rowid"), column("terms"))

"""Small exports in each system's format."""

import csv
import io
import json
import sqlite3
from contextlib import closing

from vetka.importing.preparing import Options, prepared

PAGE = "https://example.org/page"
COLUMNS = ["external_id", "parent_external_id", "author", "email", "body", "created_at", "status", "url"]


def row(external_id, parent="", **given):
    defaults = {"author": "Reader", "email": "", "status": "approved", "url": PAGE}
    own = {"body": f"Text {external_id}", "created_at": "2024-01-15T10:00:00Z"}
    return {"external_id": str(external_id), "parent_external_id": str(parent), **defaults, **own, **given}


def as_csv(rows, delimiter=","):
    text = io.StringIO()
    columns = list(dict.fromkeys([*COLUMNS, *(name for each in rows for name in each)]))
    writer = csv.DictWriter(text, columns, delimiter=delimiter)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def as_json_lines(values):
    return "".join(json.dumps(value) + "\n" for value in values)


def wp_comment(comment_id, content="Text", **given):
    fields = {"id": comment_id, "author": "Reader", "date_gmt": "2024-01-15 10:00:00", "approved": 1}
    fields |= {"parent": 0, "content": content, **given}
    inside = "".join(f"<wp:comment_{k}><![CDATA[{v}]]></wp:comment_{k}>" for k, v in fields.items())
    return f"<wp:comment>{inside}</wp:comment>\n"


def wp_item(*comments, link=PAGE, title="Page", guid="", **given):
    fields = "".join(f"<wp:{name}>{value}</wp:{name}>" for name, value in given.items())
    fields = f"<title>{title}</title><link>{link}</link><guid>{guid}</guid>{fields}"
    return f"<item>{fields}\n{''.join(comments)}</item>\n"


def wxr(*items):
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<rss xmlns:wp="http://wordpress.org/export/1.2/">\n'
        f"<channel>{''.join(items)}</channel></rss>\n"
    )


def disqus(*records):
    namespaces = 'xmlns="http://disqus.com" xmlns:dsq="http://disqus.com/disqus-internals"'
    return f"<disqus {namespaces}>{''.join(records)}</disqus>"


def disqus_thread(number, link=PAGE, more=""):
    return f'<thread dsq:id="{number}"><id/><link>\n {link} </link>{more}</thread>'


def disqus_post(number, thread, more=""):
    return (
        f'<post dsq:id="{number}"><id/><message><![CDATA[<p>Text {number}</p>]]></message>'
        "<createdAt> 2024-01-15T10:00:00Z </createdAt><author><name>Reader</name></author>"
        f'<thread dsq:id="{thread}"/>{more}</post>'
    )


def isso_database(path, comments):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE threads (id INTEGER PRIMARY KEY, uri, title)")
        database.execute("CREATE TABLE comments (id, tid, parent, created, mode, text, author, email)")
        database.execute("INSERT INTO threads VALUES (1, '/page/', NULL)")
        database.executemany("INSERT INTO comments VALUES (?, 1, ?, ?, ?, ?, NULL, NULL)", comments)
    return path


def saved(folder, content, name="export"):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


class Staging:
    """What a file is read as, with no site involved."""

    def __init__(self, source, file, **options):
        with prepared(Options(str(source), file, **options)) as (stage, self.report):
            self.comments, self.copies = list(stage.comments()), stage.copies
            self.places = {each.external_id: stage.destination(each.thread) for each in self.comments}
        self.by_id = {each.external_id: each for each in self.comments}
        self.problems = [(problem.external_id, problem.code) for problem in self.report.problems]

    def content(self):
        return [
            (c.external_id, c.parent_external_id, *c[6:], self.target(c.external_id)) for c in self.comments
        ]

    def target(self, external_id):
        return str(self.places[external_id].target)

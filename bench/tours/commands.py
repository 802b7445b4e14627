"""The commands."""

from bench import crowd
from bench.threads import discussion, write_csv
from bench.tours.tour import Tour


def run_all(tour: Tour, *, whole_site: bool) -> None:
    """Can be taken once only: it erases and moves what it finds.

    `whole_site` adds those that go through every comment.
    """
    for command in "--help", "migrate":
        tour.run(command)
    _administer(tour)
    _bring_in(tour)
    if whole_site:
        _take_out(tour)
    _move(tour)


def _administer(tour: Tour) -> None:
    staff, password = "moderator@example.org", "a sample password\n" * 2
    tour.run("settings get")
    tour.run("settings set", "guest_allowed", "true")
    tour.run("settings unset", "guest_allowed")
    tour.run("token create", "--role", "editor", "--name", "tour")
    tour.run("token list")
    tour.run("token revoke", "tour")
    tour.run("staff add", staff, "--role", "manager", stdin=password)
    tour.run("staff list")
    tour.run("staff passwd", staff, stdin=password)
    tour.run("staff remove", staff)
    tour.run("notify test")
    tour.run("spam train")
    tour.run("jobs status")
    crowd.add_dead_letters(tour.vetka, tour.bulk)
    tour.run("jobs dead")
    tour.run("jobs retry", "--all")
    crowd.add_dead_letters(tour.vetka, tour.bulk)
    tour.run("jobs discard", "--all")


def _bring_in(tour: Tour) -> None:
    folder = tour.vetka.folder
    write_csv(folder / "comments.csv", [discussion("imported", tour.bulk)])
    tour.run("import-legacy", "--source=csv", "comments.csv")
    tour.run("import-legacy, a second time", "--source=csv", "comments.csv")
    lines = "".join(f"imported,{number}\n" for number in range(tour.bulk))
    (folder / "targets.csv").write_text(f"commentable_type,commentable_id\n{lines}")
    tour.run("targets import", "targets.csv")


def _take_out(tour: Tour) -> None:
    person = "--email", tour.thread.comments[0].email
    tour.run("doctor")
    tour.run("export", "export.jsonl")
    tour.run("privacy export", *person)
    tour.run("privacy forget", *person, "--yes", "--no-scrub")
    tour.run("purge-spam", "--now", "--yes")
    if not tour.vetka.database_url:
        tour.run("backup", "backup.db")
        tour.run("privacy scrub")


def _move(tour: Tour) -> None:
    tour.run("targets list")
    tour.run("targets move", f"post:{tour.thread.id}", "page:moved")
    lines = "".join(f"imported:{number},page:moved\n" for number in range(tour.bulk))
    (tour.vetka.folder / "moves.csv").write_text(lines)
    tour.run("targets move, merges from a file", "--map", "moves.csv")
    tour.run("targets rehost", crowd.SITE, "https://new.example.org")

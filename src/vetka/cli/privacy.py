"""`vetka privacy` and `vetka purge-spam`."""

import math
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from vetka.cli.shared import AsJson, DryRun, fail, open_site, print_json, say
from vetka.domain.actors import HOST, OPERATOR
from vetka.domain.people import Selector

if TYPE_CHECKING:
    from vetka.actions.privacy.forget import Forgotten

commands = typer.Typer()
group = typer.Typer(help="Export or erase what is held on a person.", no_args_is_help=True)
commands.add_typer(group, name="privacy")

UserIds = Annotated[list[str] | None, typer.Option("--user-id", help="A user's id on the host site.")]
Issuer = Annotated[str, typer.Option(help="Who signed --user-id in, if not the host site.")]
Emails = Annotated[list[str] | None, typer.Option("--email", help="An address, in any letter case.")]
Comments = Annotated[list[str] | None, typer.Option("--comment", help="Whoever wrote this comment.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]


@group.command()
def export(
    user_ids: UserIds = None,
    emails: Emails = None,
    comments: Comments = None,
    issuer: Issuer = HOST,
    as_json: AsJson = False,
) -> None:
    """Print all that is held on a person, as JSON. The selectors add up, and each may be repeated."""
    import orjson

    from vetka.reading.personal import export_person

    selector = _selector(user_ids, emails, comments, issuer)
    held = export_person(open_site(), OPERATOR, selector)
    if as_json:
        print_json(held)
    else:
        sys.stdout.buffer.write(orjson.dumps(held, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))
    if not any(held.values()):
        say("Nothing is held on this person.")


@group.command()
def forget(
    user_ids: UserIds = None,
    emails: Emails = None,
    comments: Comments = None,
    issuer: Issuer = HOST,
    wipe_text: Annotated[bool, typer.Option("--wipe-text", help="Delete texts with replies too.")] = False,
    scrub: Annotated[bool, typer.Option(help="Rewrite the SQLite file, while new comments wait.")] = True,
    dry_run: DryRun = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Erase a person. A text that others replied to stays, with no author."""
    from vetka.actions.privacy import forget as action

    selector = _selector(user_ids, emails, comments, issuer)
    site = open_site()
    if not (yes or dry_run):
        plan = action.forget(site, OPERATOR, selector, wipe_text=wipe_text, dry_run=True)
        _confirm(f"This erases a person for good. {_summary(plan)}")
    limit = math.inf if scrub else 0
    done = action.forget(site, OPERATOR, selector, wipe_text=wipe_text, dry_run=dry_run, rewrite_limit=limit)
    if as_json:
        print_json(done)
    else:
        print("Dry run: nothing was changed." if dry_run else "Forgotten.", _summary(done))
        if done.kept:
            print("These texts have replies. To delete one: vetka privacy forget --wipe-text --comment ID")
            print(*done.kept, sep="\n")
    if not (dry_run or done.scrubbed):
        say("Stray copies may remain in the SQLite file's free space. `vetka privacy scrub` removes them.")


@group.command("scrub")
def scrub_now() -> None:
    """Rewrite the SQLite file so that no erased byte remains. New comments wait meanwhile."""
    from vetka.actions.privacy.forget import scrub_files

    site = open_site()
    if site.db.driver.kind != "sqlite":
        fail("This is for SQLite. To rewrite PostgreSQL's files, run VACUUM FULL there.")
    if not scrub_files(site, OPERATOR):
        fail("The database is busy, or the disk has no room for a copy. Try again later.")
    say("The database's files hold nothing that was erased.")


@commands.command("purge-spam")
def purge_spam(
    now: Annotated[bool, typer.Option("--now", help="Clear all spam too, whatever its age.")] = False,
    dry_run: DryRun = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Anonymise rejected comments that are past retention, and clear their texts."""
    from vetka.actions.privacy.purge import purge

    site = open_site()
    if now and not (yes or dry_run):
        plan = purge(site, OPERATOR, all_spam=True, dry_run=True)
        _confirm(f"This clears {plan.anonymised:,} rejected comments for good, any mistaken for spam too.")
    done = purge(site, OPERATOR, all_spam=now, dry_run=dry_run)
    if as_json:
        print_json(done)
    else:
        verb = "Would anonymise" if dry_run else "Anonymised"
        print(f"{verb} {done.anonymised:,} rejected comments, {done.spam:,} of them spam.")


def _selector(
    user_ids: list[str] | None, emails: list[str] | None, comments: list[str] | None, issuer: str
) -> Selector:
    parts = [
        *(Selector.of(user_id, issuer=issuer) for user_id in user_ids or ()),
        *(Selector.of(None, email) for email in emails or ()),
        *(Selector.of(None, None, comment) for comment in comments or ()),
    ]
    if not parts:
        fail("Name the person with --user-id, --email or --comment.")
    return Selector(
        tuple(user for part in parts for user in part.users),
        tuple(key for part in parts for key in part.email_keys),
        tuple(comment for part in parts for comment in part.comment_ids),
    )


def _summary(done: Forgotten) -> str:
    return f"Accounts: {done.accounts:,}. Comments deleted: {done.deleted:,}. Texts kept: {len(done.kept):,}."


def _confirm(warning: str) -> None:
    if not sys.stdin.isatty():
        fail(f"{warning} Add --yes to go ahead.")
    typer.confirm(f"{warning} Go ahead?", abort=True, err=True)

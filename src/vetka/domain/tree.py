"""The tree's rules: where a comment goes, and whether the public sees it."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from vetka.domain.comments import Change, Comment
from vetka.domain.paths import KEY_SIZE, ancestor_id, path_key

Place = tuple[str | None, str | None, str, int, bytes]
"""A comment's `parent_id`, `reply_to_id`, `root_id`, `depth` and `path`."""


def place_for(comment_id: str, created_at: int, answered: Comment | None, max_depth: int) -> Place:
    """Under the comment that it answers, or as deep as `max_depth` allows on the way to that one."""
    key = path_key(created_at, comment_id)
    if answered is None or not max_depth:
        return None, answered.id if answered else None, comment_id, 0, key
    if answered.depth < max_depth:
        return answered.id, None, answered.root_id, answered.depth + 1, answered.path + key
    above = answered.path[: max_depth * KEY_SIZE]
    return ancestor_id(above, max_depth - 1), answered.id, answered.root_id, max_depth, above + key


def place(comment: Comment, answered: Comment | None, max_depth: int) -> Comment:
    parent_id, reply_to_id, root_id, depth, path = place_for(
        comment.id, comment.created_at, answered, max_depth
    )
    reply_to_id = reply_to_id or comment.reply_to_id
    return comment._replace(
        parent_id=parent_id, reply_to_id=reply_to_id, root_id=root_id, depth=depth, path=path
    )


def belongs_in_tree(comment: Comment) -> bool:
    """The one rule for what is public. What is in the tree but not approved shows as a placeholder."""
    if comment.status == "approved" or comment.reply_count > 0:
        return True
    return comment.status != "pending" and comment.was_public and not comment.is_spam


def settle(changes: Iterable[Change], load: Callable[[list[str]], Iterable[Comment]]) -> list[Change]:
    """Bring `in_tree` and `reply_count` up to date, for these comments and the ancestors they affect.

    The comments keep their places and their order, and the ancestors follow them. Changed comments come
    with those two fields as stored, and new ones with no replies. `load` fetches ancestors by id, at
    most once for each level.
    """
    settled: dict[str, Change] = {}
    levels: defaultdict[int, list[str]] = defaultdict(list)
    for change in changes:
        new = change.new
        if new.id not in settled:
            levels[new.depth].append(new.id)
        settled[new.id] = change
    gained: defaultdict[str, int] = defaultdict(int)
    for depth in range(max(levels, default=-1), -1, -1):
        if missing := [parent_id for parent_id, gain in gained.items() if gain and parent_id not in settled]:
            for parent in load(missing):
                settled[parent.id] = Change(parent, parent)
                levels[depth].append(parent.id)
        gains, gained = gained, defaultdict(int)
        for comment_id in levels[depth]:
            old, new = given = settled[comment_id]
            was_in_tree = old is not None and new.in_tree
            if gain := gains.get(comment_id):
                new = new._replace(reply_count=new.reply_count + gain)
            if belongs_in_tree(new) != new.in_tree:
                new = new._replace(in_tree=not new.in_tree)
            if new.in_tree != was_in_tree and new.parent_id:
                gained[new.parent_id] += 1 if new.in_tree else -1
            if new is not given.new:
                settled[comment_id] = Change(old, new)
    return list(settled.values())

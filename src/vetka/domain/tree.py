"""The tree's rules: where a comment goes, and whether the public sees it."""

from collections import Counter
from collections.abc import Callable, Iterable

from vetka.domain.comments import Change, Comment
from vetka.domain.paths import KEY_SIZE, ancestor_id, path_key


def place(comment: Comment, answered: Comment | None, max_depth: int) -> Comment:
    """Hang a comment under the one it answers, or as deep as `max_depth` allows on the way to it."""
    key = path_key(comment.created_at, comment.id)
    if answered is None:
        return comment._replace(parent_id=None, root_id=comment.id, depth=0, path=key)
    depth = min(answered.depth + 1, max_depth)
    return comment._replace(
        parent_id=ancestor_id(answered.path, depth - 1) if depth else None,
        reply_to_id=answered.id if depth <= answered.depth else comment.reply_to_id,
        root_id=answered.root_id if depth else comment.id,
        depth=depth,
        path=answered.path[: depth * KEY_SIZE] + key,
    )


def belongs_in_tree(comment: Comment) -> bool:
    """The one rule for what is public. What is in the tree but not approved shows as a placeholder."""
    if comment.status == "approved" or comment.reply_count > 0:
        return True
    return comment.status != "pending" and comment.was_public and not comment.is_spam


def settle(changes: Iterable[Change], load: Callable[[list[str]], Iterable[Comment]]) -> list[Change]:
    """Bring `in_tree` and `reply_count` up to date, for these comments and the ancestors they affect.

    The comments keep their places, and come with those two fields as stored. `load` fetches ancestors
    by id, at most once for each level.
    """
    levels: dict[int, dict[str, Change]] = {}
    for change in changes:
        levels.setdefault(change.new.depth, {})[change.new.id] = change
    settled = []
    gained: Counter[str] = Counter()
    for depth in range(max(levels, default=-1), -1, -1):
        level = levels.get(depth, {})
        if missing := [parent_id for parent_id, gain in gained.items() if gain and parent_id not in level]:
            level |= {parent.id: Change(parent, parent) for parent in load(missing)}
        gains, gained = gained, Counter()
        for old, new in level.values():
            if gain := gains[new.id]:
                new = new._replace(reply_count=new.reply_count + gain)
            if belongs_in_tree(new) != new.in_tree:
                new = new._replace(in_tree=not new.in_tree)
                if new.parent_id:
                    gained[new.parent_id] += 1 if new.in_tree else -1
            settled.append(Change(old, new))
    return settled

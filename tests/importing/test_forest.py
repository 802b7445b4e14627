import random

from vetka.importing.forest import Forest


def test_any_links_give_every_comment_once_and_after_its_parent():
    rng = random.Random(1)
    for _ in range(300):
        size = rng.randint(1, 25)
        forest = Forest(size)
        given = {node: rng.randint(0, size) for node in range(1, size + 1)}
        for node, parent in given.items():
            forest.parents[node] = parent
        broken = forest.break_cycles()
        order = list(forest.depth_first(given))
        assert sorted(order) == list(given)
        for node, parent in given.items():
            if node in broken:
                ancestors = [parent]
                for _ in given:
                    ancestors.append(given.get(ancestors[-1], 0))
                assert node in ancestors
            elif parent:
                assert order.index(parent) < order.index(node)

"""The strongly connected components of a graph, by Gabow's method."""

from collections.abc import Iterator, Sequence


def components(successors: Sequence[Sequence[int]], start: int = 0) -> Iterator[list[int]]:
    """Those that `start` leads to, each after all that it leads to. Earlier nodes are left out."""
    done, unseen = len(successors) + 1, 0
    places = [done] * start + [unseen] * (len(successors) - start)
    places[start] = 1
    stack, roots, walks = [start], [1], [(start, iter(successors[start]))]
    while walks:
        number, targets = walks[-1]
        for target in targets:
            place = places[target]
            if place == unseen:
                stack.append(target)
                places[target] = len(stack)
                roots.append(len(stack))
                walks.append((target, iter(successors[target])))
                break
            while place < roots[-1]:
                roots.pop()
        else:
            walks.pop()
            if places[number] == roots[-1]:
                first = roots.pop() - 1
                component = stack[first:]
                del stack[first:]
                for member in component:
                    places[member] = done
                yield component

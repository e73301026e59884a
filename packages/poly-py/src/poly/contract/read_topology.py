from collections.abc import Container

from .format import NodeSpec
from .functions import EQUALITIES, FUNCTIONS
from .shapes import count_at, fields_at, list_at, one_of, refuse, text_at
from .spelling import by_utf16, quote

CONCURRENCY_MAX = 1_000_000


def _read_node(name: str, json: object, names: Container[str]) -> NodeSpec:
    where = f"node {quote(name)}"
    if not isinstance(json, list | dict):
        refuse(where, "must be a list of dependencies, or an object")
    fields = {"deps": json} if isinstance(json, list) else json

    def at(key: str) -> str:
        return f'{where}: "{key}"'

    def node_at(value: object, key: str) -> str:
        other = text_at(value, f'{where}: a name in "{key}"')
        return other if other in names else refuse(where, f'names {quote(other)}, which is not in "topology"')

    def nodes_at(key: str) -> tuple[str, ...]:
        return tuple(node_at(each, key) for each in list_at(fields.get(key), at(key)))

    equals = one_of(fields.get("equals", "json"), at("equals"), EQUALITIES)
    if "track" in fields:
        fields_at(fields, where, ("track", "among", "equals"))
        return NodeSpec("tracking", name, equals, (node_at(fields["track"], "track"),), among=nodes_at("among"))
    if "merge" in fields:
        fields_at(fields, where, ("merge", "among", "concurrency", "innerErrors", "equals"))
        selector, among = node_at(fields["merge"], "merge"), nodes_at("among")
        limit = count_at(fields["concurrency"], at("concurrency"), CONCURRENCY_MAX) if "concurrency" in fields else None
        skips = one_of(fields.get("innerErrors", "fail"), at("innerErrors"), ("fail", "skip")) == "skip"
        return NodeSpec("merge", name, equals, (selector,), among=among, concurrency=limit, skips_errors=skips)
    fields_at(fields, where, ("deps", "fn", "equals", "track", "merge"))
    if "deps" in fields and (deps := nodes_at("deps")):
        return NodeSpec("derived", name, equals, deps, one_of(fields.get("fn", "sum"), at("fn"), FUNCTIONS))
    if "fn" in fields:
        refuse(where, 'has "fn" but no "deps". A source has no function')
    return NodeSpec("source", name, equals)


def read_topology(json: object) -> list[NodeSpec]:
    """By name, each after what it needs."""
    fields = fields_at(json, '"topology"')
    if "" in fields:
        refuse('"topology"', "has a node with no name")
    specs = {name: _read_node(name, fields[name], fields) for name in sorted(fields, key=by_utf16)}
    made: dict[str, NodeSpec] = {}
    for root, spec in specs.items():
        path = [] if root in made else [(root, iter(spec.deps))]
        on_path = {root}
        while path:
            name, deps = path[-1]
            needed = next((each for each in deps if each not in made), None)
            if needed is None:
                made[name] = specs[name]
                on_path.remove(name)
                path.pop()
            elif needed in on_path:
                refuse('"topology"', f"has a cycle, which {quote(name)} closes by depending on {quote(needed)}")
            else:
                on_path.add(needed)
                path.append((needed, iter(specs[needed].deps)))
    return list(made.values())

"""Which spans of a trace belong to which run."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from operator import attrgetter

from argus_otel.runs.dialects import RUN_ROOTS, STEPS, Role
from argus_otel.runs.spans import SpanRecord, Subject

_IN_START_ORDER = attrgetter("start", "end", "span_id")
_RUNS_BY_THEMSELVES = (Role.MODEL, Role.AGENT)
_NOTES = (Role.OUTCOME, Role.SUMMARY)
"""Spans about a run, which are no work of it."""


class Tree:
    """The spans under an outermost workflow or agent; or the rest of those under a local root."""

    __slots__ = ("broken", "outer", "root", "spans")

    def __init__(self, root: SpanRecord, outer: "Tree | None" = None) -> None:
        self.root = root
        self.outer = outer
        self.spans: list[SpanRecord] = []
        """Parents come before their children."""
        self.broken = False
        """A branch of it hangs from a span that is missing."""

    @classmethod
    def of(cls, span: SpanRecord) -> "Tree":
        tree = cls(span)
        tree.spans.append(span)
        return tree

    @property
    def declared(self) -> bool:
        return self.root.role in RUN_ROOTS

    @property
    def is_piece(self) -> bool:
        """It lies inside a run whose root is not here."""
        return bool(self.root.inside) and self.root.role not in _NOTES

    @property
    def is_run(self) -> bool:
        root = self.root
        if root.role in _RUNS_BY_THEMSELVES or isinstance(root.detail, Subject):
            return True
        # Some instrumentors call any chain a workflow, though it may only fill in a prompt.
        work = (Role.MODEL, *STEPS) if root.role is Role.WORKFLOW else (Role.MODEL,)
        return any(span.role in work for span in self.spans)

    @property
    def conversation(self) -> str:
        """The run that this is one turn of, if any."""
        if self.declared:
            return ""
        return self.root.conversation or next(
            (span.conversation for span in self.spans if span.conversation), ""
        )

    @property
    def counted(self) -> bool:
        """The process that made it has put it in its own metrics."""
        return self.root.counted or any(span.conversation or span.role is Role.SUMMARY for span in self.spans)

    @property
    def lacks_spans(self) -> bool:
        expected = sum([span.work_spans for span in self.spans])
        if not expected:
            return self.broken
        return self.broken or sum(span.is_work and not span.work_spans for span in self.spans) < expected

    @property
    def may_grow(self) -> bool:
        """Whether a span that has not arrived could change what this tree is."""
        root = self.root
        if self.lacks_spans or self.is_piece or not root.end or awaits_handover(self.spans):
            return True
        # Only our own blocks tell the services that they call that a run is under way.
        return (
            bool(root.parent_id)
            and self.outer is None
            and not (root.role in _NOTES or isinstance(root.detail, Subject))
        )


def awaits_handover(spans: Collection[SpanRecord]) -> bool:
    """Whether the app passed the run on more often than another service has taken it up."""
    handing = [span for span in spans if span.handovers and not span.failed]
    if not handing:
        return False
    taken_up = Counter(span.parent_id for span in spans if span.remote_parent and span.role not in _NOTES)
    return any(taken_up[span.span_id] < span.handovers for span in handing)


def split(records: Iterable[SpanRecord]) -> list[Tree]:
    """The trees of one trace. Order and repeats make no difference."""
    spans = {span.span_id: span for span in records}
    for span in [span for span in spans.values() if span.inside and span.inside not in spans]:
        if span.role in STEPS and span.parent_id not in spans and not span.remote_parent:
            spans[span.inside] = spans.get(span.inside) or _stand_in(span, spans.values())
    children: defaultdict[int, list[SpanRecord]] = defaultdict(list)
    tops: list[SpanRecord] = []
    for span in sorted(spans.values(), key=_IN_START_ORDER):
        (children[span.parent_id] if span.parent_id in spans else tops).append(span)

    trees: list[Tree] = []
    stack: list[tuple[SpanRecord, Tree | None]] = [(top, None) for top in reversed(tops)]
    while stack:
        span, tree = stack.pop()
        if tree is None or (_starts_tree(span) and not (tree.declared or tree.is_piece)):
            tree = Tree(span, tree)
            trees.append(tree)
        tree.spans.append(span)
        if span.span_id in children:
            stack += [(child, tree) for child in reversed(children[span.span_id])]
    return _joined(trees) if len(trees) > 1 or (trees and trees[0].root.parent_id) else trees


def _stand_in(step: SpanRecord, spans: Collection[SpanRecord]) -> SpanRecord:
    """For a root that has not ended, or whose process died."""
    summaries = (span.name for span in spans if span.role is Role.SUMMARY and span.inside == step.inside)
    start = min(span.start for span in spans if span.inside == step.inside)
    name = next(summaries, "") or step.service
    return SpanRecord(step.trace_id, step.inside, 0, Role.WORKFLOW, name, start, 0, service=step.service)


def _starts_tree(span: SpanRecord) -> bool:
    return span.role in RUN_ROOTS or (span.remote_parent and span.role not in _NOTES)


def _joined(trees: list[Tree]) -> list[Tree]:
    """Put each branch that hangs from a missing span, and each called service, with its run."""
    by_root = {tree.root.span_id: tree for tree in trees}
    runs = {tree for tree in trees if tree.is_run}
    declared = [tree for tree in trees if tree.declared and not tree.is_piece]
    above_runs = {tree.root.parent_id for tree in declared}
    moved: dict[Tree, Tree] = {}
    orphans: Tree | None = None
    for tree in trees:
        root, home = tree.root, None
        if root.role in _NOTES:
            continue
        if root.inside:
            home = by_root.get(root.inside)
        elif tree.declared or tree.conversation:
            continue
        elif tree.outer:
            home = tree.outer
            while home and home not in runs:
                home = home.outer
        elif root.parent_id and not root.remote_parent and any(span.is_work for span in tree.spans):
            home = (None if root.parent_id in above_runs else _around(root, declared)) or orphans
            if home is None:
                orphans, tree.broken = tree, True
        home = moved.get(home, home) if home else None
        if home and home is not tree:
            home.spans += tree.spans
            home.broken |= tree.outer is None
            moved[tree] = home
    return [tree for tree in trees if tree not in moved]


def _around(span: SpanRecord, trees: list[Tree]) -> Tree | None:
    return next(
        (tree for tree in trees if tree.root.start <= span.start <= (tree.root.end or span.start)), None
    )

"""Values that only their parent key explains, in YAML and outlines like it: `last:` under `patient:`."""

import re
from collections.abc import Iterator

from argus_otel.phi.context import Candidate
from argus_otel.phi.formats.records import Record, find_in_record, key_of, record_under
from argus_otel.phi.view import View

_PARENT = re.compile(r":(?=\r?\n[ -]{1,64}+[A-Za-z][\w -]{0,63}+:)")
_KEY_BEFORE = re.compile(r"(?m)^( *+)(?:- )?([A-Za-z][\w -]{0,63}+)\Z")
_LINE = re.compile(
    r"""\r?\n( *+(- )?)([A-Za-z][\w -]{0,63}+):(?: ++(?:"([^"\n]*+)"|'([^'\n]*+)'|([^\r\n#"]++)))?[^\r\n"]*+"""
)


def find_in_yaml(view: View) -> Iterator[Candidate]:
    position = 0
    while colon := _PARENT.search(view.text, position):
        position = colon.end()
        parent = _KEY_BEFORE.search(view.text, position - 128, colon.start())
        if not parent or not (root := record_under(key_of(parent[2]))).is_person:
            continue
        stack = [(parent.start(2) - parent.start(), root)]
        records = [root]
        while (line := _LINE.match(view.text, position)) and (indent := len(line[1])) > stack[0][0]:
            position = line.end()
            while indent <= stack[-1][0]:
                stack.pop()
            depth, record = stack[-1]
            if line[2]:  # the next item of a list
                records.append(record := Record(record.key, record.owner, record.is_person))
                stack[-1] = depth, record
            if line.lastindex == 3:
                records.append(record := record_under(key_of(line[3]), record))
                stack.append((indent, record))
            elif (key := key_of(line[3])).matters:
                record.values.append((key, *line.span(line.lastindex or 0)))
        for record in records:
            yield from find_in_record(view, record, "yaml_key")

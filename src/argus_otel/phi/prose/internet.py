"""E-mail addresses, personal URLs and IPv6 addresses."""

import re
from collections.abc import Iterator
from contextlib import suppress
from ipaddress import IPv6Address

from argus_otel.phi.context import (
    HIGH_IN_CASE,
    IN_RECORD,
    LIKELY,
    LOW_IN_CASE,
    SURE,
    Candidate,
)
from argus_otel.phi.lexicon import terms
from argus_otel.phi.prose.cues import EXAMPLE, belongs_to_organisation, is_of_writer, label_before
from argus_otel.phi.view import View

_DOMAIN = re.compile(r"@(?:[a-z0-9-]{1,63}\.){1,6}(?!py\b|png\b|js\b|jpg\b)[a-z]{2,24}\b(?![(:]\w)")
_MAILBOX = re.compile(r"[a-z0-9](?:[a-z0-9._%+-]|'(?=[a-z]{2,20}[@.\d])(?<=\b[od]'))*\Z")
_ROLE_MAILBOXES = terms("""
    admin appeals billing care claims compliance contact email example foo git hello help helpdesk info mail name
    no-reply noreply office privacy root sales security service support team user username you your
""")

URL_WORDS = terms("http https www")
_URL = re.compile(r"""(?:https?://|www\.)[^\s"'<>|^~*\\\0]{3,500}(?<![.,;:!?)\]}])""")
_STANDARDS = ("http://hl7.org/", "http://terminology.hl7.org/", "http://snomed.info/", "http://loinc.org")
_PROFILE = re.compile(
    r"(?:[./](?:facebook|instagram|twitter|tiktok|gofundme)\.com|linkedin\.com/in|caringbridge\.org)/[\w@]"
)
_PERSONAL_PATH = re.compile(
    r"[/.](?:my)?(?:patient|portal|chart|profile|member|user|record|result|photo)s?\b.*[/=][\w-]"
)
_OWNER = re.compile(
    r"\b(?:my|his|her|patient'?s?|personal|posted|shared) (?:\w+ )?"
    r"(?:web ?site|site|blog|page|profile|url|photos?|files)\b"
)
_IPV6 = re.compile(r":(?<=[\s\"=][23][0-9a-f]{3}:)[0-9a-f:]{6,34}")


def url(view: View, word: str, start: int) -> list[Candidate]:
    if view.lower.startswith(_STANDARDS, start) or (word == "www" and view.lower.endswith("://", 0, start)):
        return []
    if not (match := _URL.match(view.lower, start)):
        return []
    if _PROFILE.search(match[0]) or _OWNER.search(view.before(start)):
        return [Candidate(start, match.end(), "URL", LIKELY, "personal_url")]
    if view.lower[start - 1 : start] not in ('"', "'") and _PERSONAL_PATH.search(match[0][:120]):
        return [Candidate(start, match.end(), "URL", LOW_IN_CASE, "portal_url")]
    return []


def find_ipv6(view: View) -> Iterator[Candidate]:
    for address in _IPV6.finditer(view.lower):
        with suppress(ValueError):
            IPv6Address(view.lower[address.start() - 4 : address.end()])
            yield Candidate(address.start() - 4, address.end(), "IP_ADDRESS", LIKELY, "ipv6")


def find_emails(view: View) -> Iterator[Candidate]:
    for domain in _DOMAIN.finditer(view.lower):
        before = view.before(domain.start(), 64)
        mailbox = _MAILBOX.search(before, before.rfind(" ") + 1)
        if not mailbox:
            continue
        start = domain.start() - len(mailbox[0])
        label = label_before(view, start)
        if mailbox[0] in _ROLE_MAILBOXES or EXAMPLE.before(view, start):
            weight = IN_RECORD
        elif (
            label
            and label.kind == "EMAIL"
            and not (belongs_to_organisation(view, start) or is_of_writer(view, start))
        ):
            weight = SURE
        else:
            weight = HIGH_IN_CASE
        yield Candidate(start, domain.end(), "EMAIL", weight, "email")

"""ARIA, an example revenue-cycle app: a supervisor and ten specialists take invented claims to payment."""

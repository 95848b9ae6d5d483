"""One module for each kind of component that rules can draft, named after the kind.

A module has `draft(db, finding)`, which returns a proposal or None. The proposal's id stays the
same from draft to draft. `improve` calls it for every finding, so it must be quick. What
should be drafted only when a person asks for that kind goes in `draft_on_request(db, finding)`.
"""

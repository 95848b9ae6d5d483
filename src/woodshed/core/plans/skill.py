"""A plan as an Agent Skill, for clients that follow steps themselves."""

from woodshed.core.components.plan import Plan


def skill_body(plan: Plan) -> str:
    lines = [
        f"# {plan.name}",
        "",
        "Take these steps in order. Mend a step that fails before the next.",
    ]
    return "\n".join([*lines, "", *plan.instructions()])

"""A cached step result serves only the same step on the same goal."""

import pytest

from verify.formula import Statement
from verify.kernel import RejectedError, apply_step, create_goal


def test_result_is_not_reused_for_another_conclusion_or_other_facts():
    statement = Statement("x > 0", {"x": "[1, 2]"})
    goal = create_goal(statement)
    assert apply_step(goal, ["evident"]) == []
    for other in (
        goal.with_conclusion(statement.scope.parse("x > 3")),
        goal._replace(context=goal.context.replace_facts([])),
    ):
        with pytest.raises(RejectedError):
            apply_step(other, ["evident"])


def test_result_is_not_reused_after_the_step_is_modified():
    goal, step = create_goal(Statement("exp(1) > 2", {})), ["evaluate", 64]
    assert apply_step(goal, step) == []
    step[1] = 64.0
    with pytest.raises(RejectedError):
        apply_step(goal, step)


def test_caller_cannot_modify_the_cached_goals():
    goal = create_goal(Statement("x > 3 and x > 4", {"x": "[1, 2]"}))
    apply_step(goal, ["and"]).clear()
    assert len(apply_step(goal, ["and"])) == 2

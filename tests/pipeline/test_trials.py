from scrubgym.pipeline.trials import refusal


def test_a_task_that_no_draw_certifies_is_refused_with_the_last_draws_reason_alone():
    task = {"name": "tight", "domains": "all", "rows": 20, "difficulty": "easy", "max_steps": 1}
    assert refusal({"recipe": 1, "name": "tight", "tasks": [task]}) == (
        "The reference solver needed more than 1 steps; raise `max_steps`, or ask for fewer faults."
    )

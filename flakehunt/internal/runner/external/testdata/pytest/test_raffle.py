import random


def draw(tickets: list[str]) -> list[str]:
    return [random.choice(tickets), random.choice(tickets)]


def test_winners_differ() -> None:
    first, second = draw(["ann", "bob"])
    assert first != second


def test_winners_hold_tickets() -> None:
    assert set(draw(["ann", "bob"])) <= {"ann", "bob"}

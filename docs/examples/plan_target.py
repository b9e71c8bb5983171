#!/usr/bin/env python3
"""A complete Snag target: a plan of one-off reservations that never overcommits.

snag check -target 'exec:python3 docs/examples/plan_target.py'
"""

import json
import sys
from typing import TypedDict


class Resource(TypedDict):
    memory: int
    vcores: int


Interval = TypedDict("Interval", {"from": int, "to": int, "memory": int, "vcores": int})


class Reservation(TypedDict):
    id: int
    intervals: list[Interval]


# Snag sends nothing that the greeting rules out.
GREETING = {
    "name": "example",
    "supports": ["plan"],
    "policies": ["no-overcommit"],
    "one_off_only": True,
    "well_formed_only": True,
}


def load(intervals: list[Interval], at: int) -> Resource:
    held = [i for i in intervals if i["from"] <= at < i["to"]]
    return {"memory": sum(i["memory"] for i in held), "vcores": sum(i["vcores"] for i in held)}


class Plan:
    def __init__(self, capacity: Resource) -> None:
        self.capacity = capacity
        self.reservations: dict[int, list[Interval]] = {}

    def intervals(self, without: int | None = None) -> list[Interval]:
        return [i for key, held in self.reservations.items() if key != without for i in held]

    def admit(self, request: Reservation, update: bool) -> str:
        if (request["id"] in self.reservations) != update:
            return "invalid"
        after = self.intervals(without=request["id"]) + request["intervals"]
        for interval in after:  # Load rises only where an interval starts.
            total = load(after, interval["from"])
            if total["memory"] > self.capacity["memory"] or total["vcores"] > self.capacity["vcores"]:
                return "rejected"
        self.reservations[request["id"]] = request["intervals"]
        return "accepted"

    def delete(self, key: int) -> str:
        return "invalid" if self.reservations.pop(key, None) is None else "accepted"


def main() -> None:
    plan = Plan({"memory": 0, "vcores": 0})
    for line in sys.stdin:
        ((kind, body),) = json.loads(line).items()
        reply: object
        if kind == "hello":
            reply = GREETING
        elif kind == "plan":
            plan, reply = Plan(body["capacity"]), {"ok": True}
        elif kind in ("add", "update"):
            reply = {"verdict": plan.admit(body, update=kind == "update")}
        elif kind == "delete":
            reply = {"verdict": plan.delete(body["id"])}
        elif kind == "load":
            reply = load(plan.intervals(), body["at"])
        else:
            reply = {"error": f"unknown request {kind}"}
        print(json.dumps(reply), flush=True)  # Without the flush, Snag waits in vain.


if __name__ == "__main__":
    main()

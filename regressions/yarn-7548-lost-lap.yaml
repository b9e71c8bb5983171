# Folding a span onto its period must keep every lap (YARN-7548, the bug in the test).
#
# The test asked for 25 hours at 25% of the plan, repeating daily and starting at the time of day, and
# expected a refusal: that averages 26% against a quota of 25%. From 23:00 UTC the span crosses two
# midnights, and the test's own folding lost a lap. One hour a day was submitted, and rightly accepted.
version: 1
plan:
  capacity: {memory: 1000GB, vcores: 1000}
  policy: {name: capacity-over-time, window: 24h, instantaneous: 75, average: 25}
steps:
  # Until 23:00 the span crosses one midnight.
  - add: {id: 1, user: etl, period: 24h, intervals: [{from: 22h, to: 47h, memory: 250GB, vcores: 250}]}
    want: rejected
  # What the test meant at 23:30.
  - add: {id: 2, user: etl, period: 24h, intervals: [{from: 23h30m, to: 48h30m, memory: 250GB, vcores: 250}]}
    want: rejected
  # What it submitted.
  - add:
      id: 3
      user: etl
      period: 24h
      intervals:
        - {from: 0, to: 30m, memory: 250GB, vcores: 250}
        - {from: 23h30m, to: 24h, memory: 250GB, vcores: 250}
    want: accepted

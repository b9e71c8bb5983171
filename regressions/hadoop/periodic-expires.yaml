# Rule agrees-with-reference: wrong reservations archived (periodic-expires).
# A periodic reservation is treated as over at its first deadline: its own amount is zero from then, and
# archiving removes it.
# At step 2: archive: want reservations [] archived, got [1]
# Values that matter: step 1: period, intervals.1.{to,memory}.
version: 1
plan:
  capacity: {memory: 1, vcores: 0}
  step: 1
  max_period: 1
  policy: {name: no-overcommit}
steps:
  - add: {id: 1, user: a, period: 1, intervals: [{from: 0, to: 1, memory: 1, vcores: 0}]}
    want: accepted
  - archive: {at: 1}
    want: {verdict: accepted, archived: []}

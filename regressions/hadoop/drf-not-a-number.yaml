# Rule order-is-total: order is not transitive (drf-not-a-number).
# With a zero weight or a zero total, the drf comparator divides 0 by 0 and takes the result for a tie, so
# it is no order.
# At step 1: entry 1 ranks before entry 2, which ranks before entry 3, yet entry 1 ranks after entry 3
# Values that matter: step 1: entries.2.weight.
version: 1
fair:
  dynamic_assign: false
breaks:
  rule: order-is-total
  kind: "order is not transitive"
steps:
  - order:
      total: {memory: 1, vcores: 1}
      policy: drf
      entries: [{used: {memory: 1, vcores: 0}}, {weight: 0}, {}]

# Of two queues, only one goes first.
#
# The first entry is below its minimum and the second is not. Older releases of Hadoop judged both by the usage of
# whichever was passed first: asked the other way round they found neither needy, and each ranked before the other.
version: 1
fair: {}
steps:
  - order:
      total: {memory: 16GB, vcores: 16}
      policy: drf
      entries:
        - {used: {memory: 3GB, vcores: 1}, min: {memory: 4GB, vcores: 0}}
        - {used: {memory: 4GB, vcores: 1}, weight: 2}

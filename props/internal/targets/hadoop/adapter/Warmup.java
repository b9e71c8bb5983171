package snag;

import java.util.List;

/**
 * Scenarios that load a world's classes during its first setup, which is given time for that. A
 * step that had to load them could be taken for a hang. Their replies are dropped.
 */
final class Warmup {
  private Warmup() {}

  private static final String PLAN = """
      {"plan":{"capacity":{"memory":4,"vcores":4},"step":1,"max_period":8,\
      "policy":{"name":"capacity-over-time","window":8,"instantaneous":100,"average":100}}}
      {"add":{"id":1,"user":"u","intervals":[{"from":8,"to":9,"memory":1,"vcores":1}]}}
      {"update":{"id":1,"user":"u","period":8,"intervals":[{"from":8,"to":9,"memory":9,"vcores":1}]}}
      """;

  private static final String CAPACITY = """
      {"capacity":{"calculator":"dominant","unused_resource":UNUSED,"max_assignments":-1,"max_offswitch":1,\
      "min_allocation":{"memory":1,"vcores":1},"max_allocation":{"memory":4,"vcores":4},\
      "preemption":{"enabled":true,"wait":0,"per_round":100,"dead_zone":0,"termination":100},\
      "queues":[{"name":"root","capacity":100,"max":100},{"name":"root.a","capacity":100,"max":100,\
      "user_limit":100,"user_limit_factor":1,"am_limit":100,"ordering":"fifo"}]}}
      {"round":{"queues":[{"name":"root","guaranteed":{"memory":1,"vcores":1}},\
      {"name":"root.a","am_limit":0,"containers":[{"app":1,"count":1,"memory":1,"vcores":1}]}]}}
      """;

  private static final String FAIR = """
      {"fair":{"unused_resource":UNUSED,"max_assign":-1,"reservable_nodes":5,"increment":{"memory":1,"vcores":1},\
      "min_allocation":{"memory":1,"vcores":1},"max_allocation":{"memory":4,"vcores":4},\
      "preemption":{"enabled":true,"utilization":0,"wait":0,"recheck":0},\
      "queues":[{"name":"root","policy":"drf","weight":1,"max_apps":-1,"threshold":50},\
      {"name":"root.a","policy":"drf","weight":1,"max_apps":-1,"am_share":-1,"threshold":50}]}}
      """;

  private static final String CLUSTER = """
      {"join":{"node":1,"memory":4,"vcores":4}}
      {"submit":{"app":1,"queue":"root.a","user":"u","am":{"memory":1,"vcores":1}}}
      {"monitor":{}}
      {"heartbeat":{"node":1}}
      {"monitor":{}}
      {"stop":{"app":1}}
      """;

  static List<String> of(String world) {
    return (switch (world) {
      case "plan" -> PLAN;
      case "capacity" -> CAPACITY + CLUSTER;
      default -> FAIR + CLUSTER;
    }).lines().toList();
  }
}

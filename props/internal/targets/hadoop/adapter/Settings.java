package snag;

import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration.PREFIX;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator;
import org.apache.hadoop.yarn.util.resource.DominantResourceCalculator;
import org.apache.hadoop.yarn.util.resource.ResourceCalculator;

/** Turns a scenario's setup into the keys that an operator would write. */
final class Settings {
  private Settings() {}

  /** Returns a configuration that reads no file. */
  static CapacitySchedulerConfiguration empty() {
    return new CapacitySchedulerConfiguration(new Configuration(false), false);
  }

  static ResourceCalculator calculator(JsonNode setup) {
    boolean dominant = setup.path("calculator").asText().equals("dominant");
    return dominant ? new DominantResourceCalculator() : new DefaultResourceCalculator();
  }

  /** Returns what both schedulers share. */
  static CapacitySchedulerConfiguration cluster(JsonNode setup) {
    var conf = empty();
    amount(conf, "yarn.scheduler.minimum-allocation", setup.path("min_allocation"));
    amount(conf, "yarn.scheduler.maximum-allocation", setup.path("max_allocation"));
    // Otherwise the maximum allocation falls to the largest node, at a moment set by the wall clock.
    conf.setLong("yarn.resourcemanager.work-preserving-recovery.scheduling-wait-ms", Long.MAX_VALUE);
    if (setup.path("unused_resource").asBoolean()) {
      conf.set("yarn.resource-types", "unused");
    }
    return conf;
  }

  static void amount(Configuration conf, String key, JsonNode amount) {
    conf.setInt(key + "-mb", Wire.narrow(amount.path("memory").asLong()));
    conf.setInt(key + "-vcores", Wire.narrow(amount.path("vcores").asLong()));
  }

  static CapacitySchedulerConfiguration capacity(JsonNode setup) {
    var conf = cluster(setup);
    conf.set(PREFIX + "resource-calculator", calculator(setup).getClass().getName());
    conf.setBoolean(PREFIX + "reservations-continue-look-all-nodes", setup.path("continue_looking").asBoolean());
    conf.setInt(PREFIX + "per-node-heartbeat.maximum-container-assignments", setup.path("max_assignments").asInt());
    // Hadoop has no value for "no cap" here, and reads -1 as 1.
    int offSwitch = Wire.narrow(setup.path("max_offswitch").asLong());
    conf.setInt(PREFIX + "per-node-heartbeat.maximum-offswitch-assignments", offSwitch < 0 ? Integer.MAX_VALUE : offSwitch);
    conf.setBoolean(PREFIX + "schedule-asynchronously.enable", false);
    conf.setInt(PREFIX + "node-locality-delay", -1);
    conf.setInt(PREFIX + "rack-locality-additional-delay", 0);
    conf.setInt("yarn.cluster.max-application-priority", Integer.MAX_VALUE);
    preemption(conf, setup.path("preemption"));
    for (JsonNode queue : setup.path("queues")) {
      queue(conf, queue, children(setup.path("queues"), queue));
    }
    return conf;
  }

  static void preemption(Configuration conf, JsonNode settings) {
    String prefix = "yarn.resourcemanager.monitor.capacity.preemption.";
    // With monitors off every queue counts as protected. None is listed, since we call the policy.
    conf.setBoolean("yarn.resourcemanager.scheduler.monitor.enable", settings.path("enabled").asBoolean());
    conf.setLong(prefix + "max_wait_before_kill", settings.path("wait").asLong());
    conf.set(prefix + "total_preemption_per_round", Wire.fraction(settings.path("per_round")));
    conf.set(prefix + "max_ignored_over_capacity", Wire.fraction(settings.path("dead_zone")));
    conf.set(prefix + "natural_termination_factor", Wire.fraction(settings.path("termination")));
    conf.setBoolean(prefix + "observe_only", settings.path("observe_only").asBoolean());
    String balance = prefix + "preemption-to-balance-queue-after-satisfied.";
    conf.setBoolean(balance + "enabled", settings.path("balance").asBoolean());
    conf.setLong(balance + "max-wait-before-kill", settings.path("wait").asLong());
  }

  private static void queue(Configuration conf, JsonNode queue, List<JsonNode> children) {
    String prefix = PREFIX + name(queue) + ".";
    // Below a queue with no capacity, Hadoop wants the children's to be 0. A scenario's may total 100.
    boolean parentHasNoCapacity = conf.getFloat(PREFIX + StringUtils.substringBeforeLast(name(queue), ".") + ".capacity", 100) == 0;
    conf.set(prefix + "capacity", parentHasNoCapacity ? "0" : Wire.number(queue.path("capacity")));
    conf.set(prefix + "maximum-capacity", Wire.number(queue.path("max")));
    conf.setBoolean(prefix + "disable_preemption", queue.path("protected").asBoolean());
    if (!children.isEmpty()) {
      conf.setStrings(prefix + "queues", children.stream().map(Settings::shortName).toArray(String[]::new));
      return;
    }
    conf.set(prefix + "minimum-user-limit-percent", Wire.number(queue.path("user_limit")));
    conf.set(prefix + "user-limit-factor", Wire.number(queue.path("user_limit_factor")));
    conf.set(prefix + "maximum-am-resource-percent", Wire.fraction(queue.path("am_limit")));
    conf.set(prefix + "ordering-policy", queue.path("ordering").asText());
    // Scenarios do not limit the number of apps. By default a queue without capacity takes none.
    conf.setInt(prefix + "maximum-applications", 1_000_000);
  }

  static String name(JsonNode queue) {
    return queue.path("name").asText();
  }

  static String shortName(JsonNode queue) {
    return name(queue).substring(name(queue).lastIndexOf('.') + 1);
  }

  static List<JsonNode> children(JsonNode queues, JsonNode parent) {
    List<JsonNode> children = new ArrayList<>();
    for (JsonNode queue : queues) {
      if (name(queue).equals(name(parent) + "." + shortName(queue))) {
        children.add(queue);
      }
    }
    return children;
  }
}

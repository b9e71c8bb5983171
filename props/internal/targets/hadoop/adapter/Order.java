package snag;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.Schedulable;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.SchedulingPolicy;
import org.apache.hadoop.yarn.util.resource.ResourceCalculator;

/** Answers the step order: how one of Hadoop's comparators ranks every pair of entries. */
final class Order {
  private Order() {}

  static void byCalculator(ResourceCalculator calculator, JsonNode step, ObjectNode reply) {
    Resource total = Wire.resource(step.path("total"));
    compareAll(step, (a, b) -> calculator.compare(total, a.getResourceUsage(), b.getResourceUsage()), reply);
  }

  static void byPolicy(JsonNode step, ObjectNode reply) throws Exception {
    var cluster = new FairScheduler() {
      @Override
      public Resource getClusterResource() {
        return Wire.resource(step.path("total"));
      }
    };
    SchedulingPolicy policy = SchedulingPolicy.parse(step.path("policy").asText());
    policy.initialize(cluster.getContext());
    compareAll(step, policy.getComparator(), reply);
  }

  private static void compareAll(JsonNode step, Comparator<Schedulable> order, ObjectNode reply) {
    List<Schedulable> entries = new ArrayList<>();
    for (JsonNode entry : step.path("entries")) {
      entries.add(Stub.of(Schedulable.class)
          .with("getName", "e" + entries.size())
          .with("getStartTime", (long) entries.size())
          .with("getPriority", Priority.newInstance(1))
          .with("getResourceUsage", Wire.resource(entry.path("used")))
          .with("getMinShare", Wire.resource(entry.path("min")))
          .with("getDemand", Wire.resource(entry.path("demand")))
          .with("getWeight", entry.path("weight").floatValue())
          .build());
    }
    ArrayNode rows = reply.putArray("order");
    for (Schedulable a : entries) {
      ArrayNode row = rows.addArray();
      entries.forEach(b -> row.add(Integer.signum(order.compare(a, b))));
    }
  }
}

package snag;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.ReservationDefinition;
import org.apache.hadoop.yarn.api.records.ReservationRequest;
import org.apache.hadoop.yarn.api.records.ReservationRequestInterpreter;
import org.apache.hadoop.yarn.api.records.ReservationRequests;
import org.apache.hadoop.yarn.server.resourcemanager.reservation.ReservationAllocation;
import org.apache.hadoop.yarn.server.resourcemanager.reservation.planning.AlignedPlannerWithGreedy;
import org.apache.hadoop.yarn.server.resourcemanager.reservation.planning.GreedyReservationAgent;
import org.apache.hadoop.yarn.server.resourcemanager.reservation.planning.IterativePlanner;
import org.apache.hadoop.yarn.server.resourcemanager.reservation.planning.ReservationAgent;
import org.apache.hadoop.yarn.server.resourcemanager.reservation.planning.StageAllocatorLowCostAligned;
import org.apache.hadoop.yarn.server.resourcemanager.reservation.planning.StageExecutionIntervalByDemand;

/** Translates agents, the definitions that they are given, and the placements that they make. */
final class Definitions {
  private Definitions() {}

  /** A missing agent means Hadoop's default. */
  static ReservationAgent agent(JsonNode settings) {
    boolean early = !settings.path("latest").asBoolean();
    int smoothness = Wire.narrow(settings.path("smoothness").asLong(AlignedPlannerWithGreedy.DEFAULT_SMOOTHNESS_FACTOR));
    ReservationAgent agent = switch (settings.path("name").asText()) {
      case "greedy" -> new GreedyReservationAgent();
      case "aligned" -> new IterativePlanner(new StageExecutionIntervalByDemand(),
          new StageAllocatorLowCostAligned(smoothness, early), early);
      default -> new AlignedPlannerWithGreedy();
    };
    var conf = new Configuration(false);
    conf.setBoolean(ReservationAgent.FAVOR_EARLY_ALLOCATION, early);
    conf.setInt(AlignedPlannerWithGreedy.SMOOTHNESS_FACTOR, smoothness);
    agent.init(conf);
    return agent;
  }

  static ReservationDefinition definition(JsonNode step) {
    long arrival = step.path("arrival").asLong();
    long deadline = step.path("deadline").asLong();
    List<ReservationRequest> stages = new ArrayList<>();
    for (JsonNode stage : step.path("stages")) {
      long containers = stage.path("containers").asLong();
      long duration = stage.path("duration").asLong();
      if (stage.path("memory").asLong() == 0) {
        throw new Unsupported("a container without memory, which YARN never allocates");
      }
      // Agents visit every slot, and may place one gang at a time.
      WorkLimit.allowStrides(deadline - arrival, Math.max(1, duration));
      WorkLimit.allowStrides(containers, 1);
      Wire.resource(stage.path("memory").asLong() * containers, stage.path("vcores").asLong() * containers);
      stages.add(ReservationRequest.newInstance(Wire.resource(stage), Wire.narrow(containers),
          Wire.narrow(stage.path("gang").asLong()), duration));
    }
    String interpreter = "R_" + step.path("interpreter").asText().replace('-', '_').toUpperCase(Locale.ROOT);
    return ReservationDefinition.newInstance(arrival, deadline,
        ReservationRequests.newInstance(stages, ReservationRequestInterpreter.valueOf(interpreter)),
        step.path("name").asText(), String.valueOf(step.path("period").asLong()),
        Priority.newInstance(Wire.narrow(step.path("priority").asLong())));
  }

  static void describe(ReservationAllocation placed, ArrayNode intervals) {
    placed.getAllocationRequests().forEach((interval, amount) ->
        Wire.put(intervals.addObject().put("from", interval.getStartTime()).put("to", interval.getEndTime()), amount));
  }
}

package snag;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import org.apache.hadoop.yarn.api.records.ReservationDefinition;
import org.apache.hadoop.yarn.api.records.ReservationId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.impl.pb.ReservationDefinitionPBImpl;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.reservation.CapacityOverTimePolicy;
import org.apache.hadoop.yarn.server.resourcemanager.reservation.InMemoryPlan;
import org.apache.hadoop.yarn.server.resourcemanager.reservation.InMemoryReservationAllocation;
import org.apache.hadoop.yarn.server.resourcemanager.reservation.NoOverCommitPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.reservation.ReservationAllocation;
import org.apache.hadoop.yarn.server.resourcemanager.reservation.SharingPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.reservation.exceptions.PlanningException;

/** Plays the plan world on InMemoryPlan and its policies. */
final class PlanWorld implements World {
  static final String QUEUE = "root.plan";
  private static final RMContext NO_STATE_STORE = Stub.of(RMContext.class).build();

  private final InMemoryPlan plan;
  private long now;

  PlanWorld(JsonNode setup) {
    var conf = Settings.empty();
    JsonNode limits = setup.path("policy");
    SharingPolicy policy = new NoOverCommitPolicy();
    if (limits.path("name").asText().equals("capacity-over-time")) {
      String prefix = "yarn.scheduler.capacity." + QUEUE + ".";
      conf.setLong(prefix + "reservation-window", limits.path("window").asLong());
      conf.set(prefix + "instantaneous-max-capacity", Wire.number(limits.path("instantaneous")));
      conf.set(prefix + "average-capacity", Wire.number(limits.path("average")));
      policy = new CapacityOverTimePolicy();
    }
    policy.init(QUEUE, conf);
    Resource largest = Wire.resource(Integer.MAX_VALUE, Integer.MAX_VALUE);
    plan = new InMemoryPlan(null, policy, null, Wire.resource(setup.path("capacity")), setup.path("step").asLong(),
        Settings.calculator(setup), Wire.resource(1, 1), largest, QUEUE, null, true,
        setup.path("max_period").asLong(), NO_STATE_STORE, () -> now);
  }

  @Override
  public void play(String kind, JsonNode step, ObjectNode reply) {
    switch (kind) {
      case "add" -> decide(reply, () -> plan.addReservation(allocation(step), false));
      case "update" -> decide(reply, () -> plan.updateReservation(allocation(step)));
      case "delete" -> decide(reply, () -> plan.deleteReservation(id(step)));
      case "load" -> Wire.put(reply, plan.getTotalCommittedResources(step.path("at").asLong()));
      default -> throw new Unsupported("the step " + kind);
    }
  }

  private interface Change {
    boolean apply() throws PlanningException;
  }

  private static void decide(ObjectNode reply, Change change) {
    try {
      if (change.apply()) {
        reply.put("verdict", "accepted");
      } else {
        reply.put("verdict", "rejected").put("reason", "returned false");
      }
    } catch (PlanningException e) {
      reply.put("verdict", "rejected").put("reason", e.getClass().getSimpleName() + ": " + e.getMessage());
    } catch (IllegalArgumentException e) {
      reply.put("verdict", "invalid").put("reason", e.getMessage());
    }
  }

  private static ReservationId id(JsonNode step) {
    return ReservationId.newInstance(0, step.path("id").asLong());
  }

  private ReservationAllocation allocation(JsonNode request) {
    var shape = new Shape(request, plan.getMaximumPeriodicity(), plan.getSharingPolicy().getValidWindow());
    ReservationDefinition definition = new ReservationDefinitionPBImpl();
    definition.setRecurrenceExpression(String.valueOf(shape.period));
    return new InMemoryReservationAllocation(id(request), definition, request.path("user").asText(), QUEUE,
        shape.start, shape.end, shape.amounts, plan.getResourceCalculator(), plan.getMinimumAllocation());
  }
}

package snag;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Collection;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.yarn.api.protocolrecords.ReservationSubmissionRequest;
import org.apache.hadoop.yarn.api.records.ReservationDefinition;
import org.apache.hadoop.yarn.api.records.ReservationId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.impl.pb.ReservationDefinitionPBImpl;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.reservation.CapacityOverTimePolicy;
import org.apache.hadoop.yarn.server.resourcemanager.reservation.InMemoryPlan;
import org.apache.hadoop.yarn.server.resourcemanager.reservation.InMemoryReservationAllocation;
import org.apache.hadoop.yarn.server.resourcemanager.reservation.NoOverCommitPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.reservation.ReservationAllocation;
import org.apache.hadoop.yarn.server.resourcemanager.reservation.ReservationInputValidator;
import org.apache.hadoop.yarn.server.resourcemanager.reservation.ReservationInterval;
import org.apache.hadoop.yarn.server.resourcemanager.reservation.ReservationSystem;
import org.apache.hadoop.yarn.server.resourcemanager.reservation.SharingPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.reservation.exceptions.ContractValidationException;
import org.apache.hadoop.yarn.server.resourcemanager.reservation.exceptions.PlanningException;
import org.apache.hadoop.yarn.server.resourcemanager.reservation.planning.SimpleCapacityReplanner;
import org.apache.hadoop.yarn.util.Clock;

/** Plays the plan world on InMemoryPlan, its policies, its agents and its replanner. */
final class PlanWorld implements World {
  private static final String QUEUE = "root.plan";
  private static final String PREFIX = "yarn.scheduler.capacity." + QUEUE + ".";
  /** Matches a time near -2^63. */
  private static final Pattern WRAPPED_TIME = Pattern.compile("when testing: \\(-9\\d{18}=");
  private static final RMContext NO_STATE_STORE = Stub.of(RMContext.class).build();

  private final InMemoryPlan plan;
  private final WorkLimit workLimit;
  private long now;
  private final Clock clock = () -> now;

  PlanWorld(JsonNode setup) {
    SharingPolicy policy = policy(setup.path("policy"));
    Resource largest = setup.hasNonNull("max_allocation")
        ? Wire.resource(setup.path("max_allocation")) : Wire.resource(Integer.MAX_VALUE, Integer.MAX_VALUE);
    plan = new InMemoryPlan(null, policy, Definitions.agent(setup.path("agent")), Wire.resource(setup.path("capacity")),
        setup.path("step").asLong(), Settings.calculator(setup), Wire.resource(1, 1), largest, QUEUE, null, true,
        setup.path("max_period").asLong(), NO_STATE_STORE, clock);
    workLimit = new WorkLimit(plan.getMaximumPeriodicity(), policy.getValidWindow());
  }

  private static SharingPolicy policy(JsonNode limits) {
    if (limits.path("name").asText().equals("no-overcommit")) {
      return new NoOverCommitPolicy();
    }
    var conf = Settings.empty();
    conf.setLong(PREFIX + "reservation-window", limits.path("window").asLong());
    conf.set(PREFIX + "instantaneous-max-capacity", Wire.number(limits.path("instantaneous")));
    conf.set(PREFIX + "average-capacity", Wire.number(limits.path("average")));
    var policy = new CapacityOverTimePolicy();
    policy.init(QUEUE, conf);
    return policy;
  }

  @Override
  public void play(String kind, JsonNode step, ObjectNode reply) throws Exception {
    long at = step.path("at").asLong();
    switch (kind) {
      case "load" -> Wire.put(reply, plan.getTotalCommittedResources(at));
      case "held" -> {
        ReservationAllocation reservation = plan.getReservationById(id(step));
        Wire.put(reply, reservation == null ? Wire.resource(0, 0) : reservation.getResourcesAtTime(at));
      }
      default -> decide(kind, step, reply);
    }
  }

  private void decide(String kind, JsonNode step, ObjectNode reply) throws ReflectiveOperationException {
    try {
      if (change(kind, step, reply)) {
        reply.put("verdict", "accepted");
      } else {
        reply.put("verdict", "rejected").put("reason", "returned false").put("code", "update-undone");
      }
    } catch (ContractValidationException | YarnException | IllegalArgumentException e) {
      if (e instanceof IllegalArgumentException unintended && e.getStackTrace()[0].getClassName().startsWith("java.")) {
        throw unintended; // Hadoop misused a library; it did not find fault with the request.
      }
      reply.put("verdict", "invalid").put("reason", e.getMessage());
    } catch (PlanningException e) {
      reply.put("verdict", "rejected").put("reason", reason(e)).put("code", code(e));
    }
  }

  private boolean change(String kind, JsonNode step, ObjectNode reply)
      throws PlanningException, YarnException, ReflectiveOperationException {
    switch (kind) {
      case "add":
        return plan.addReservation(allocation(step), false);
      case "update":
        return plan.updateReservation(allocation(step));
      case "delete":
        return plan.deleteReservation(id(step));
      case "reserve", "revise":
        return submit(step, kind.equals("revise"), reply);
      case "set_capacity":
        plan.setTotalCapacity(Wire.resource(step));
        return true;
      case "replan", "archive":
        Set<Long> gone = ids(plan.getAllReservations());
        replanOrArchive(kind, step);
        gone.removeAll(ids(plan.getAllReservations()));
        gone.forEach(reply.putArray(kind.equals("replan") ? "evicted" : "archived")::add);
        return true;
      case "list":
        ids(list(step)).forEach(reply.putArray("listed")::add);
        return true;
      default:
        throw new Unsupported("the step " + kind);
    }
  }

  /** Keeps the comparison that failed, which Hadoop's outer exception leaves out. */
  private static String reason(PlanningException refusal) {
    String comparison = StringUtils.substringAfter(ExceptionUtils.getRootCauseMessage(refusal), "when testing: ");
    String message = StringUtils.normalizeSpace(refusal.getMessage().replaceFirst("^\\S+Exception: ", ""));
    return comparison.isEmpty() ? message : message + ", as " + comparison;
  }

  /** Names the check that refused, by the method in which the refusal began. */
  private static String code(PlanningException refusal) {
    for (StackTraceElement frame : ExceptionUtils.getRootCause(refusal).getStackTrace()) {
      if (frame.getMethodName().equals("getAvailableResourceOverTime")) {
        return "availability";
      } else if (frame.getClassName().equals(NoOverCommitPolicy.class.getName())) {
        return "capacity";
      } else if (frame.getClassName().equals(CapacityOverTimePolicy.class.getName())) {
        // Only the message has the time of the comparison that failed.
        return WRAPPED_TIME.matcher(ExceptionUtils.getRootCauseMessage(refusal)).find() ? "overflowed-average" : "average";
      }
    }
    return "agent";
  }

  private static ReservationId id(JsonNode step) {
    return ReservationId.newInstance(0, step.path("id").asLong());
  }

  private static Set<Long> ids(Collection<ReservationAllocation> reservations) {
    Set<Long> ids = new TreeSet<>();
    reservations.forEach(reservation -> ids.add(reservation.getReservationId().getId()));
    return ids;
  }

  private ReservationAllocation allocation(JsonNode request) {
    var shape = new Shape(request);
    workLimit.allow(shape.start, shape.end, shape.period, plan.getTotalCapacity());
    ReservationDefinition definition = new ReservationDefinitionPBImpl();
    definition.setRecurrenceExpression(String.valueOf(shape.period));
    return new InMemoryReservationAllocation(id(request), definition, request.path("user").asText(), QUEUE,
        shape.start, shape.end, shape.amounts, plan.getResourceCalculator(), plan.getMinimumAllocation());
  }

  /** Takes the path of a client's request: Hadoop's validator, a look-up of the id, then the agent. */
  private boolean submit(JsonNode step, boolean revise, ObjectNode reply) throws PlanningException, YarnException {
    ReservationId id = id(step);
    ReservationDefinition definition = Definitions.definition(step);
    new ReservationInputValidator(clock).validateReservationSubmissionRequest(
        Stub.of(ReservationSystem.class).with("getPlan", plan).build(),
        ReservationSubmissionRequest.newInstance(definition, QUEUE, id), id);
    workLimit.allow(definition.getArrival(), definition.getDeadline(), step.path("period").asLong(), plan.getTotalCapacity());
    ReservationAllocation old = plan.getReservationById(id);
    if (revise ? old == null : old != null && !old.getReservationDefinition().equals(definition)) {
      throw new YarnException(revise ? "no reservation has this id" : "another definition has this id");
    }
    var agent = plan.getReservationAgent();
    String user = step.path("user").asText();
    boolean placed = revise ? agent.updateReservation(id, user, plan, definition)
        : old != null || agent.createReservation(id, user, plan, definition);
    if (placed) {
      Definitions.describe(plan.getReservationById(id), reply.putArray("intervals"));
    }
    return placed;
  }

  private void replanOrArchive(String kind, JsonNode step) throws PlanningException, ReflectiveOperationException {
    if (step.path("at").asLong() < now) {
      throw new Unsupported("a clock that goes back");
    }
    now = step.path("at").asLong();
    if (kind.equals("archive")) {
      plan.archiveCompletedReservations(now);
      return;
    }
    long window = step.path("window").asLong();
    WorkLimit.allowStrides(Math.min(window, plan.getLastEndTime() - now), plan.getStep());
    var conf = Settings.empty();
    conf.setLong(PREFIX + "reservation-enforcement-window", window);
    var withClock = SimpleCapacityReplanner.class.getDeclaredConstructor(Clock.class);
    withClock.setAccessible(true);
    SimpleCapacityReplanner replanner = withClock.newInstance(clock);
    replanner.init(QUEUE, conf);
    replanner.plan(plan, null);
  }

  private Set<ReservationAllocation> list(JsonNode step) {
    var range = new ReservationInterval(step.path("from").asLong(), step.path("to").asLong());
    if (range.getEndTime() < range.getStartTime()) {
      throw new Unsupported("a range that ends before it starts");
    }
    return plan.getReservations(null, range, step.path("user").asText());
  }
}

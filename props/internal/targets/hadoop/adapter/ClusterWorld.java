package snag;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.event.Event;
import org.apache.hadoop.yarn.server.resourcemanager.placement.ApplicationPlacementContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptState;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.event.RMAppAttemptContainerFinishedEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.AbstractYarnScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAttemptAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAttemptRemovedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppRemovedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeRemovedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeUpdateSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;

/** Plays the steps that both schedulers take. The scheduler is never started: all runs inline. */
abstract class ClusterWorld<S extends AbstractYarnScheduler<?, ?>> implements World {
  private static final long CONTAINERS_PER_APP = 1_000_000;

  /** Its queues are those of the last reconfigure step. */
  final ObjectNode setup;
  S scheduler;
  Context context;
  /** Any ordinary date will do for the scenario's time zero. */
  long now = 1_700_000_000_000L;

  private final Map<Integer, App> apps = new TreeMap<>();
  private final Map<Integer, RMNode> nodes = new TreeMap<>();

  ClusterWorld(JsonNode setup) {
    this.setup = setup.deepCopy();
  }

  /** Calls {@link #install}. A scenario of pure steps never needs it. */
  abstract void boot() throws Exception;

  /** Runs the scheduler's periodic work once. */
  abstract void monitor(ObjectNode reply) throws Exception;

  /** Has the scheduler take the setup's queues, as "yarn rmadmin -refreshQueues" does. */
  abstract void refreshQueues() throws Exception;

  abstract void describeQueue(String name, ObjectNode into);

  abstract void describeApp(ApplicationAttemptId attempt, ObjectNode into);

  final void install(S fresh, Configuration conf) {
    context = new Context(conf, fresh);
    fresh.setClock(() -> now);
    fresh.setRMContext(context.rm);
    fresh.init(conf);
    scheduler = fresh;
  }

  @Override
  public void close() {
    if (scheduler != null) {
      scheduler.stop();
    }
  }

  @Override
  public void play(String kind, JsonNode step, ObjectNode reply) throws Exception {
    if (scheduler == null) {
      boot();
    }
    App app = apps.get(step.path("app").asInt());
    RMNode node = nodes.get(step.path("node").asInt());
    switch (kind) {
      case "join" -> join(step);
      case "submit" -> submit(step, reply);
      case "advance" -> now += step.path("by").asLong();
      case "monitor" -> monitor(reply);
      case "reconfigure" -> {
        setup.set("queues", step.has("capacity") ? step.get("capacity") : step.get("fair"));
        refreshQueues();
      }
      case "heartbeat" -> Optional.ofNullable(node).ifPresent(it -> heartbeat(it, reply));
      case "leave" -> Optional.ofNullable(node).ifPresent(this::leave);
      case "ask" -> Optional.ofNullable(app).ifPresent(it -> it.ask(step));
      case "finish" -> Optional.ofNullable(app).ifPresent(it -> finish(it, step.path("count").asLong()));
      case "stop" -> Optional.ofNullable(app).ifPresent(this::stop);
      default -> throw new Unsupported("the step " + kind);
    }
    handleEvents(reply);
    describe(reply);
  }

  private void join(JsonNode step) {
    int number = Wire.narrow(step.path("node").asLong());
    NodeId id = NodeId.newInstance("node" + number, number);
    RMNode node = Stub.of(RMNode.class)
        .with("getNodeID", id)
        .with("getHostName", id.getHost())
        .with("getHttpAddress", id.toString())
        .with("getRackName", App.RACK)
        .with("getState", NodeState.RUNNING)
        .with("getTotalCapability", Wire.resource(step))
        .with("getRMContext", context.rm)
        .build();
    nodes.put(number, node);
    context.nodes.put(id, node);
    scheduler.handle(new NodeAddedSchedulerEvent(node));
  }

  private void leave(RMNode node) {
    nodes.remove(node.getNodeID().getPort());
    context.nodes.remove(node.getNodeID());
    scheduler.handle(new NodeRemovedSchedulerEvent(node));
  }

  void heartbeat(RMNode node, ObjectNode reply) {
    scheduler.handle(new NodeUpdateSchedulerEvent(node));
  }

  private void submit(JsonNode step, ObjectNode reply) {
    var app = new App(step, context.rm);
    context.apps.put(app.attempt.getApplicationId(), app.record);
    scheduler.handle(new AppAddedSchedulerEvent(app.record.getUser(), app.submission, false,
        Priority.newInstance(step.path("priority").asInt()), new ApplicationPlacementContext(app.submission.getQueue())));
    handleEvents(reply);
    apps.put(number(app.attempt), app);
    scheduler.handle(new AppAttemptAddedSchedulerEvent(app.attempt, false));
    app.requestMaster();
  }

  private void finish(App app, long count) {
    List<RMContainer> oldest = running(app).stream().filter(it -> !it.isAMContainer()).limit(count).toList();
    for (RMContainer container : oldest) {
      var status = ContainerStatus.newInstance(container.getContainerId(), ContainerState.COMPLETE, "", 0);
      scheduler.completedContainer(container, status, RMContainerEventType.FINISHED);
    }
  }

  private void stop(App app) {
    apps.remove(number(app.attempt));
    scheduler.handle(new AppAttemptRemovedSchedulerEvent(app.attempt, RMAppAttemptState.FINISHED, false));
    scheduler.handle(new AppRemovedSchedulerEvent(app.attempt.getApplicationId(), RMAppState.FINISHED));
  }

  /** Does what the rest of the resource manager would with the events sent so far. */
  final void handleEvents(ObjectNode reply) {
    for (Event<?> event; (event = context.events.poll()) != null; ) {
      if (event instanceof SchedulerEvent forScheduler) {
        scheduler.handle(forScheduler);
      } else if (event instanceof RMAppAttemptContainerFinishedEvent finished) {
        ended(finished.getContainerStatus(), reply);
      } else if (event.getType() == RMAppAttemptEventType.CONTAINER_ALLOCATED) {
        ApplicationAttemptId attempt = ((RMAppAttemptEvent) event).getApplicationAttemptId();
        apps.get(number(attempt)).acquire(scheduler.getApplicationAttempt(attempt));
      } else if (event.getType() == RMAppEventType.APP_REJECTED) {
        throw new Unsupported("Hadoop refuses the app: " + ((RMAppEvent) event).getDiagnosticMsg());
      }
    }
  }

  private void ended(ContainerStatus status, ObjectNode reply) {
    ContainerId container = status.getContainerId();
    if (status.getExitStatus() == ContainerExitStatus.PREEMPTED) {
      reply.withArray("killed").add(number(container));
    }
    App app = apps.get(number(container.getApplicationAttemptId()));
    if (app != null && app.isMaster(container)) {
      stop(app);
    }
  }

  final List<RMContainer> running() {
    return apps.values().stream().flatMap(app -> running(app).stream()).toList();
  }

  private List<RMContainer> running(App app) {
    return scheduler.getApplicationAttempt(app.attempt).getLiveContainers().stream()
        .sorted(Comparator.comparing(RMContainer::getContainerId)).toList();
  }

  private void describe(ObjectNode state) {
    nodes.forEach((number, node) -> describeNode(number, scheduler.getSchedulerNode(node.getNodeID()), state));
    for (JsonNode queue : setup.path("queues")) {
      describeQueue(Settings.name(queue), state.withArray("queues").addObject().put("name", Settings.name(queue)));
    }
    apps.forEach((number, app) -> {
      ObjectNode into = state.withArray("apps").addObject().put("id", number);
      describeDemand(scheduler.getApplicationAttempt(app.attempt), into);
      describeApp(app.attempt, into);
    });
    for (RMContainer container : running()) {
      Wire.put(state.withArray("containers").addObject(), container.getAllocatedResource())
          .put("id", number(container.getContainerId()))
          .put("app", number(container.getApplicationAttemptId()))
          .put("node", container.getAllocatedNode().getPort())
          .put("priority", container.getAllocatedPriority().getPriority())
          .put("am", container.isAMContainer());
    }
  }

  private static void describeNode(int number, SchedulerNode node, ObjectNode state) {
    Wire.put(state.withArray("nodes").addObject().put("id", number).putObject("used"), node.getAllocatedResource());
    RMContainer reserved = node.getReservedContainer();
    if (reserved != null) {
      Wire.put(state.withArray("reservations").addObject(), reserved.getReservedResource())
          .put("app", number(reserved.getApplicationAttemptId()))
          .put("node", number)
          .put("priority", reserved.getReservedSchedulerKey().getPriority().getPriority());
    }
  }

  private static void describeDemand(SchedulerApplicationAttempt app, ObjectNode into) {
    Wire.put(into.putObject("used"), app.getCurrentConsumption());
    app.getAppSchedulingInfo().getAllResourceRequests().stream()
        .filter(ask -> ResourceRequest.isAnyLocation(ask.getResourceName()) && ask.getNumContainers() > 0)
        .sorted(Comparator.comparingInt(ask -> ask.getPriority().getPriority()))
        .forEach(ask -> Wire.put(into.withArray("asks").addObject(), ask.getCapability())
            .put("priority", ask.getPriority().getPriority())
            .put("count", ask.getNumContainers()));
  }

  static int number(ApplicationAttemptId attempt) {
    return attempt.getApplicationId().getId();
  }

  static long number(ContainerId container) {
    return number(container.getApplicationAttemptId()) * CONTAINERS_PER_APP + container.getContainerId();
  }
}

package snag;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.impl.pb.ApplicationSubmissionContextPBImpl;
import org.apache.hadoop.yarn.exceptions.YarnRuntimeException;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerImpl;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ContainerUpdates;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;

/** An application with one attempt: the resource manager's record of it, and its master. */
final class App {
  static final String RACK = "/rack";

  final ApplicationAttemptId attempt;
  final ApplicationSubmissionContext submission = new ApplicationSubmissionContextPBImpl();
  final RMApp record;

  private final ResourceScheduler scheduler;
  private final List<ResourceRequest> masterRequest = new ArrayList<>();
  /** Asks wait here, by priority, while there is no master to make them. */
  private final Map<Integer, JsonNode> heldAsks = new TreeMap<>();
  private final Set<Integer> rackPriorities = new HashSet<>();
  private Container master;

  App(JsonNode submit, RMContext rm) {
    scheduler = rm.getScheduler();
    attempt = Context.attempt(submit.path("app").asLong());
    submission.setApplicationId(attempt.getApplicationId());
    submission.setQueue(submit.path("queue").asText());
    submission.setUnmanagedAM(!submit.hasNonNull("am"));
    if (!submission.getUnmanagedAM()) {
      Resource size = scheduler.getNormalizedResource(Wire.resource(submit.path("am")),
          scheduler.getMaximumResourceCapability());
      masterRequest.add(request(0, ResourceRequest.ANY, size, 1));
    }
    RMAppAttempt attemptRecord = Stub.of(RMAppAttempt.class)
        .with("getAppAttemptId", attempt)
        .with("getSubmissionContext", submission)
        .with("getRMAppAttemptMetrics", new RMAppAttemptMetrics(attempt, rm))
        .answering("getMasterContainer", args -> master)
        .build();
    record = Stub.of(RMApp.class)
        .with("getApplicationId", attempt.getApplicationId())
        .with("getUser", submit.path("user").asText())
        .with("getApplicationSubmissionContext", submission)
        .with("getAMResourceRequests", submission.getUnmanagedAM() ? null : masterRequest)
        .with("getCurrentAppAttempt", attemptRecord)
        .with("getRMAppAttempt", attemptRecord)
        .build();
  }

  void requestMaster() {
    allocate(masterRequest.stream().map(ResourceRequest::clone).toList());
  }

  void ask(JsonNode ask) {
    int priority = ask.path("priority").asInt();
    if (lacksMaster()) {
      heldAsks.put(priority, ask);
      return;
    }
    int count = Wire.narrow(ask.path("count").asLong());
    boolean rackLocal = ask.path("rack_local").asBoolean();
    List<ResourceRequest> requests = new ArrayList<>();
    if (rackLocal) {
      rackPriorities.add(priority);
    }
    if (rackPriorities.contains(priority)) {
      requests.add(request(priority, RACK, Wire.resource(ask), rackLocal ? count : 0));
    }
    requests.add(request(priority, ResourceRequest.ANY, Wire.resource(ask), count));
    allocate(requests);
  }

  /** Takes delivery of new containers. The first one starts the master. */
  void acquire(SchedulerApplicationAttempt scheduled) {
    List<Container> delivered = scheduled.pullNewlyAllocatedContainers();
    if (lacksMaster() && !delivered.isEmpty()) {
      master = delivered.get(0);
      ((RMContainerImpl) scheduled.getRMContainer(master.getId())).setAMContainer(true);
      heldAsks.values().forEach(this::ask);
    }
  }

  boolean isMaster(ContainerId container) {
    return master != null && master.getId().equals(container);
  }

  private boolean lacksMaster() {
    return master == null && !submission.getUnmanagedAM();
  }

  private void allocate(List<ResourceRequest> requests) {
    try {
      scheduler.allocate(attempt, requests, null, List.of(), null, null, new ContainerUpdates());
    } catch (YarnRuntimeException e) {
      // The name of this exception is spelt differently from release to release.
      if (!e.getClass().getSimpleName().startsWith("SchedulerInvalidResour")) {
        throw e;
      }
      throw new Unsupported("Hadoop refuses the request: " + e.getMessage());
    }
  }

  private static ResourceRequest request(int priority, String place, Resource size, int count) {
    return ResourceRequest.newInstance(Priority.newInstance(priority), place, size, count, true, "");
  }
}

package snag;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FSAppAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler;

/** Plays the fair world on FairScheduler. */
final class FairWorld extends ClusterWorld<FairScheduler> {
  private static final String PREFIX = "yarn.scheduler.fair.";

  private FairPreemption preemption;
  /** The file exists only while Hadoop reads it, so that a killed process leaves none behind. */
  private Path allocations;

  FairWorld(JsonNode setup) {
    super(setup);
  }

  @Override
  public void play(String kind, JsonNode step, ObjectNode reply) throws Exception {
    if (kind.equals("order")) {
      Order.byPolicy(step, reply);
    } else {
      super.play(kind, step, reply);
    }
  }

  @Override
  void boot() throws Exception {
    Configuration conf = settings();
    allocations = Files.createTempFile("snag-fair-scheduler", ".xml");
    conf.set(PREFIX + "allocation.file", allocations.toUri().toString());
    try {
      Files.writeString(allocations, AllocationFile.of(setup.path("queues")));
      install(new FairScheduler(), conf);
    } finally {
      Files.delete(allocations);
    }
    if (setup.path("preemption").path("enabled").asBoolean()) {
      preemption = new FairPreemption(scheduler);
    }
  }

  @Override
  void refreshQueues() throws IOException {
    Files.writeString(allocations, AllocationFile.of(setup.path("queues")), StandardOpenOption.CREATE_NEW);
    try {
      scheduler.reinitialize(scheduler.getConfig(), context.rm);
    } finally {
      Files.delete(allocations);
    }
  }

  private Configuration settings() {
    Configuration conf = Settings.cluster(setup);
    Settings.amount(conf, "yarn.scheduler.increment-allocation", setup.path("increment"));
    conf.setLong(PREFIX + "update-interval-ms", 0); // No update thread: the step monitor does its work.
    conf.setBoolean(PREFIX + "assignmultiple", setup.path("assign_multiple").asBoolean());
    conf.setBoolean(PREFIX + "dynamic.max.assign", setup.path("dynamic_assign").asBoolean());
    conf.setInt(PREFIX + "max.assign", setup.path("max_assign").asInt());
    conf.set(PREFIX + "reservable-nodes", Wire.fraction(setup.path("reservable_nodes")));
    JsonNode preempt = setup.path("preemption");
    conf.setBoolean(PREFIX + "preemption", preempt.path("enabled").asBoolean());
    conf.set(PREFIX + "preemption.cluster-utilization-threshold", Wire.fraction(preempt.path("utilization")));
    conf.setInt(PREFIX + "waitTimeBeforeKill", Wire.narrow(preempt.path("wait").asLong()));
    conf.setLong(PREFIX + "waitTimeBeforeNextStarvationCheck", preempt.path("recheck").asLong());
    return conf;
  }

  @Override
  void monitor(ObjectNode reply) {
    if (preemption == null) {
      scheduler.update();
      return;
    }
    preemption.killOverdue(now);
    handleEvents(reply);
    scheduler.update();
    List<RMContainer> before = marked();
    preemption.warn(now);
    List<RMContainer> warned = new ArrayList<>(marked());
    warned.removeAll(before);
    warned.forEach(container -> reply.withArray("warned").add(number(container.getContainerId())));
  }

  private List<RMContainer> marked() {
    return running().stream().filter(container -> {
      FSAppAttempt app = scheduler.getApplicationAttempt(container.getApplicationAttemptId());
      return Reflection.<Set<?>>call(app, "getPreemptionContainerIds").contains(container.getContainerId());
    }).toList();
  }

  @Override
  void describeQueue(String name, ObjectNode into) {
    FSQueue queue = scheduler.getQueueManager().getQueue(name);
    Wire.put(into.putObject("used"), queue.getResourceUsage());
    Wire.put(into.putObject("pending"), queue.getMetrics().getPendingResources());
    Wire.put(into.putObject("share"), queue.getFairShare());
  }

  @Override
  void describeApp(ApplicationAttemptId attempt, ObjectNode into) {
    FSAppAttempt app = scheduler.getApplicationAttempt(attempt);
    into.put("active", Reflection.<Boolean>call(app.getQueue(), "isRunnableApp", app));
    Wire.put(into.putObject("share"), app.getFairShare());
  }
}

package snag;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.event.Event;
import org.apache.hadoop.yarn.server.resourcemanager.monitor.capacity.ProportionalCapacityPreemptionPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerState;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.LeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.ResourceCommitRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.ContainerPreemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEventType;

/** Plays the capacity world on CapacityScheduler and ProportionalCapacityPreemptionPolicy. */
final class CapacityWorld extends ClusterWorld<CapacityWorld.RecordingScheduler> {
  /** The protocol lets a heartbeat be abandoned after this many rejected proposals. */
  private static final int MAX_REJECTIONS = 1000;

  private ProportionalCapacityPreemptionPolicy preemption;

  CapacityWorld(JsonNode setup) {
    super(setup);
    if (setup.path("unused_resource").asBoolean() && !setup.path("calculator").asText().equals("dominant")) {
      throw new Unsupported("a third resource type without the dominant calculator, which Hadoop refuses");
    }
  }

  @Override
  public void play(String kind, JsonNode step, ObjectNode reply) throws Exception {
    switch (kind) {
      case "round" -> new Round(setup, step.path("queues")).play(reply);
      case "order" -> Order.byCalculator(Settings.calculator(setup), step, reply);
      default -> super.play(kind, step, reply);
    }
  }

  @Override
  void boot() {
    var conf = Settings.capacity(setup);
    var recording = new RecordingScheduler();
    recording.setConf(conf);
    install(recording, conf);
    if (setup.path("preemption").path("enabled").asBoolean()) {
      preemption = new ProportionalCapacityPreemptionPolicy(context.rm, scheduler, () -> now);
    }
  }

  @Override
  void refreshQueues() throws IOException {
    scheduler.reinitialize(Settings.capacity(setup), context.rm);
  }

  @Override
  void heartbeat(RMNode node, ObjectNode reply) {
    scheduler.reply = reply;
    scheduler.rejections = 0;
    try {
      super.heartbeat(node, reply);
    } catch (Runaway e) {
      reply.put("runaway", true);
    }
  }

  @Override
  void monitor(ObjectNode reply) {
    if (preemption == null) {
      return;
    }
    preemption.editSchedule();
    for (Event<?> event : context.events) {
      if (event.getType() == SchedulerEventType.MARK_CONTAINER_FOR_PREEMPTION) {
        RMContainer container = ((ContainerPreemptEvent) event).getContainer();
        if (container.getState() != RMContainerState.RESERVED) {
          reply.withArray("warned").add(number(container.getContainerId()));
        }
      }
    }
  }

  @Override
  void describeQueue(String name, ObjectNode into) {
    CSQueue queue = scheduler.getQueue(name);
    Wire.put(into.putObject("used"), queue.getQueueResourceUsage().getUsed());
    Wire.put(into.putObject("pending"), queue.getQueueResourceUsage().getPending());
    Wire.put(into.putObject("guaranteed"), queue.getEffectiveCapacity(""));
    Wire.put(into.putObject("max"), queue.getEffectiveMaxCapacity(""));
  }

  @Override
  void describeApp(ApplicationAttemptId attempt, ObjectNode into) {
    FiCaSchedulerApp app = scheduler.getApplicationAttempt(attempt);
    into.put("active", ((LeafQueue) app.getQueue()).getApplications().contains(app));
  }

  /** The scheduler, with its proposals written down. */
  static final class RecordingScheduler extends CapacityScheduler {
    private ObjectNode reply;
    private int rejections;

    @Override
    @SuppressWarnings("rawtypes")
    public boolean tryCommit(Resource cluster, ResourceCommitRequest request, boolean updatePending) {
      boolean accepted = super.tryCommit(cluster, request, updatePending);
      if (request.anythingAllocatedOrReserved()) {
        var proposal = request.getFirstAllocatedOrReservedContainer();
        var container = proposal.getAllocatedOrReservedContainer();
        Wire.put(reply.withArray("proposals").addObject(), proposal.getAllocatedOrReservedResource())
            .put("app", number(container.getSchedulerApplicationAttempt().getApplicationAttemptId()))
            .put("priority", container.getSchedulerRequestKey().getPriority().getPriority())
            .put("accepted", accepted);
      }
      if (!accepted && ++rejections == MAX_REJECTIONS) {
        throw new Runaway();
      }
      return accepted;
    }
  }

  private static final class Runaway extends RuntimeException {}
}

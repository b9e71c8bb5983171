package snag;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.event.Event;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.monitor.capacity.AbstractPreemptionEntity;
import org.apache.hadoop.yarn.server.resourcemanager.monitor.capacity.ProportionalCapacityPreemptionPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueResourceQuotas;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceUsage;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.LeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.ParentQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.QueueCapacities;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.policy.QueueOrderingPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.ContainerPreemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEventType;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.OrderingPolicy;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.apache.hadoop.yarn.util.resource.Resources;

/** One round of the real preemption policy, over stand-ins that hold a snapshot of the queues. */
final class Round {
  private final JsonNode setup;
  private final JsonNode snapshot;
  private final Map<String, CSQueue> queues = new HashMap<>();
  /** The number of each queue's first container; they count on through the whole snapshot. */
  private final Map<String, Long> firstContainer = new HashMap<>();
  private final Set<Long> warned = new TreeSet<>();

  Round(JsonNode setup, JsonNode snapshot) {
    this.setup = setup;
    this.snapshot = snapshot;
    long next = 1;
    for (JsonNode queue : snapshot) {
      firstContainer.put(Settings.name(queue), next);
      for (JsonNode group : queue.path("containers")) {
        next += group.path("count").asLong();
      }
    }
  }

  void play(ObjectNode reply) throws ReflectiveOperationException {
    Resource cluster = Wire.resource(snapshot.get(0).path("guaranteed"));
    var conf = Settings.empty();
    Settings.preemption(conf, setup.path("preemption"));
    RMContext rm = Stub.of(RMContext.class)
        .with("getYarnConfiguration", conf)
        .with("getDispatcher", Context.dispatcher(this::note))
        .with("getNodeLabelManager", Stub.of(RMNodeLabelsManager.class)
            .with("getResourceByLabel", cluster).with("isExclusiveNodeLabel", true).build())
        .build();
    CapacityScheduler scheduler = Stub.of(CapacityScheduler.class)
        .with("getRMContext", rm)
        .with("getConfiguration", conf)
        .with("getResourceCalculator", Settings.calculator(setup))
        .with("getClusterResource", cluster)
        .with("getRootQueue", queue(snapshot.get(0)))
        .with("getSchedulerNode", Stub.of(FiCaSchedulerNode.class).with("getPartition", "").build())
        .answering("getQueue", args -> queues.get(args[0]))
        .answering("normalizeQueueName", args -> args[0])
        .build();
    var policy = new ProportionalCapacityPreemptionPolicy(rm, scheduler, () -> 0);
    policy.editSchedule();

    warned.forEach(reply.putArray("warned")::add);
    var ideal = Reflection.field(AbstractPreemptionEntity.class, "idealAssigned");
    for (JsonNode queue : snapshot) {
      String name = Settings.name(queue);
      Wire.put(reply.withArray("queues").addObject().put("name", name).putObject("ideal"),
          (Resource) ideal.get(policy.getQueueByPartition(name, "")));
    }
  }

  private void note(Event<?> event) {
    if (event.getType() == SchedulerEventType.MARK_CONTAINER_FOR_PREEMPTION) {
      warned.add(((ContainerPreemptEvent) event).getContainer().getContainerId().getContainerId());
    }
  }

  private CSQueue queue(JsonNode spec) {
    var quotas = new QueueResourceQuotas();
    quotas.setEffectiveMinResource(Wire.resource(spec.path("guaranteed")));
    quotas.setEffectiveMaxResource(Wire.resource(spec.path("max")));
    // Without this, newer releases weight all queues alike.
    var capacities = new QueueCapacities(false);
    capacities.setAbsoluteCapacity(
        (float) spec.path("guaranteed").path("memory").asLong() / snapshot.get(0).path("guaranteed").path("memory").asLong());
    var usage = new ResourceUsage();
    List<CSQueue> children = Settings.children(snapshot, spec).stream().map(this::queue).toList();
    CSQueue queue = (children.isEmpty() ? leaf(spec, usage) : parent(children, usage))
        .with("getQueuePath", Settings.name(spec))
        .with("getReadLock", new ReentrantReadWriteLock().readLock())
        .with("getQueueCapacities", capacities)
        .with("getQueueResourceQuotas", quotas)
        .with("getQueueResourceUsage", usage)
        .with("getEffectiveCapacity", quotas.getEffectiveMinResource())
        .with("getPreemptionDisabled", spec.path("protected").asBoolean())
        .build();
    queues.put(Settings.name(spec), queue);
    return queue;
  }

  private static Stub<? extends CSQueue> parent(List<CSQueue> children, ResourceUsage usage) {
    for (CSQueue child : children) {
      usage.incUsed(child.getQueueResourceUsage().getUsed());
      usage.incReserved(child.getQueueResourceUsage().getReserved());
    }
    return Stub.of(ParentQueue.class)
        .with("getChildQueues", children)
        .with("getQueueOrderingPolicy", Stub.of(QueueOrderingPolicy.class).build());
  }

  private Stub<? extends CSQueue> leaf(JsonNode spec, ResourceUsage usage) {
    Map<Long, FiCaSchedulerApp> youngestFirst = new TreeMap<>(Comparator.reverseOrder());
    long next = firstContainer.get(Settings.name(spec));
    for (JsonNode group : spec.path("containers")) {
      FiCaSchedulerApp app = youngestFirst.computeIfAbsent(group.path("app").asLong(), Round::app);
      for (long i = 0; i < group.path("count").asLong(); i++) {
        RMContainer container = container(app.getApplicationAttemptId(), next++, Settings.name(spec), group);
        usage.incUsed(container.getAllocatedResource());
        if (group.path("reserved").asBoolean()) {
          usage.incReserved(container.getAllocatedResource());
          app.getReservedContainers().add(container);
        } else {
          app.getLiveContainers().add(container);
        }
      }
    }
    Resource pending = Wire.resource(spec.path("pending"));
    Resource net = Resources.componentwiseMax(Resources.subtract(pending, usage.getReserved()), Resources.none());
    return Stub.of(LeafQueue.class)
        .answering("getTotalPendingResourcesConsideringUserLimit",
            args -> Resources.clone((boolean) args[2] ? net : pending))
        .with("getMaxAMResourcePerQueuePercent", Float.parseFloat(Wire.fraction(spec.path("am_limit"))))
        .with("getOrderingPolicy", Stub.of(OrderingPolicy.class)
            .answering("getPreemptionIterator", args -> youngestFirst.values().iterator()).build());
  }

  private static FiCaSchedulerApp app(long number) {
    return Stub.of(FiCaSchedulerApp.class)
        .with("getApplicationAttemptId", Context.attempt(number))
        .with("getLiveContainers", new ArrayList<>())
        .with("getReservedContainers", new ArrayList<>())
        .build();
  }

  private static RMContainer container(ApplicationAttemptId attempt, long number, String queue, JsonNode group) {
    return Stub.of(RMContainer.class)
        .with("getContainerId", ContainerId.newContainerId(attempt, number))
        .with("getApplicationAttemptId", attempt)
        .with("getQueueName", queue)
        .with("getAllocatedResource", Wire.resource(group))
        .with("getAllocatedSchedulerKey",
            new SchedulerRequestKey(Priority.newInstance(group.path("priority").asInt()), 0, null))
        .with("isAMContainer", group.path("am").asBoolean())
        .with("hashCode", Long.hashCode(number))
        .build();
  }
}

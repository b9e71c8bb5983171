package snag;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.metrics2.impl.MetricsSystemImpl;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.yarn.LocalConfigurationProvider;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.LogAggregationContext;
import org.apache.hadoop.yarn.api.records.NMToken;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.event.Dispatcher;
import org.apache.hadoop.yarn.event.Event;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.server.api.ContainerType;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.ahs.RMApplicationHistoryWriter;
import org.apache.hadoop.yarn.server.resourcemanager.metrics.NoOpSystemMetricPublisher;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.placement.PlacementManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.ContainerAllocationExpirer;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.constraint.AllocationTagsManager;
import org.apache.hadoop.yarn.server.resourcemanager.security.NMTokenSecretManagerInRM;
import org.apache.hadoop.yarn.server.resourcemanager.security.RMContainerTokenSecretManager;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;

/**
 * The resource manager as a scheduler sees it. No service is started and no socket opened: events
 * wait in a queue until the world handles them.
 */
final class Context {
  final Queue<Event<?>> events = new ArrayDeque<>();
  final ConcurrentMap<ApplicationId, RMApp> apps = new ConcurrentHashMap<>();
  final ConcurrentMap<NodeId, RMNode> nodes = new ConcurrentHashMap<>();
  final RMContext rm;

  Context(Configuration conf, ResourceScheduler scheduler) {
    // The bounds on an allocation are global. So are queue metrics, and the fair scheduler decides by them.
    ResourceUtils.resetResourceTypes(conf);
    QueueMetrics.clearQueueMetrics();
    DefaultMetricsSystem.setInstance(new MetricsSystemImpl());

    var labels = new RMNodeLabelsManager();
    labels.init(conf);
    Dispatcher dispatcher = dispatcher(events::add);
    Stub<RMContext> stub = Stub.of(RMContext.class)
        .with("getYarnConfiguration", conf)
        .with("getConfigurationProvider", NO_FILES)
        .with("getScheduler", scheduler)
        .with("getDispatcher", dispatcher)
        .with("getRMApps", apps)
        .with("getRMNodes", nodes)
        .with("getNodeLabelManager", labels)
        .with("getQueuePlacementManager", new PlacementManager())
        .with("getContainerAllocationExpirer", new ContainerAllocationExpirer(dispatcher))
        .with("getRMApplicationHistoryWriter", new RMApplicationHistoryWriter())
        .with("getSystemMetricsPublisher", new NoOpSystemMetricPublisher())
        .with("getContainerTokenSecretManager", NO_CONTAINER_TOKENS)
        .with("getNMTokenSecretManager", NO_NODE_TOKENS);
    rm = stub.build();
    stub.with("getAllocationTagsManager", new AllocationTagsManager(rm));
  }

  static Dispatcher dispatcher(EventHandler<Event<?>> handler) {
    return Stub.of(Dispatcher.class).with("getEventHandler", handler).build();
  }

  static ApplicationAttemptId attempt(long app) {
    return ApplicationAttemptId.newInstance(ApplicationId.newInstance(0, Wire.narrow(app)), 1);
  }

  private static final LocalConfigurationProvider NO_FILES = new LocalConfigurationProvider() {
    @Override
    public InputStream getConfigurationInputStream(Configuration conf, String name) {
      return new ByteArrayInputStream("<configuration/>".getBytes());
    }
  };

  // Real tokens would look the nodes' made-up host names up in DNS.

  private static final RMContainerTokenSecretManager NO_CONTAINER_TOKENS =
      new RMContainerTokenSecretManager(new Configuration(false)) {
        @Override
        public Token createContainerToken(ContainerId id, int version, NodeId node, String user, Resource size,
            Priority priority, long created, LogAggregationContext logs, String label, ContainerType type,
            ExecutionType execution, long request, Set<String> tags) {
          return null;
        }
      };

  private static final NMTokenSecretManagerInRM NO_NODE_TOKENS =
      new NMTokenSecretManagerInRM(new Configuration(false)) {
        @Override
        public NMToken createAndGetNMToken(String user, ApplicationAttemptId attempt, Container container) {
          return null;
        }
      };
}

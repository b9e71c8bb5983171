package snag;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.AbstractYarnScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.LeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.FairOrderingPolicy;
import org.apache.log4j.Level;
import org.apache.log4j.LogManager;

/**
 * Starts a scheduler on each configuration directory, and prints a line of JSON with what it read.
 * The arguments are the cluster's memory and vcores, and then the directories.
 */
public final class ReadConfiguration {
  public static void main(String[] args) throws Exception {
    LogManager.getLoggerRepository().setThreshold(Level.OFF);
    var json = new ObjectMapper();
    for (String directory : List.of(args).subList(2, args.length)) {
      ObjectNode read = json.createObjectNode();
      try {
        start(new File(directory), Long.parseLong(args[0]), Long.parseLong(args[1]), read);
      } catch (RuntimeException e) {
        read.removeAll().put("refused", ExceptionUtils.getRootCauseMessage(e));
      }
      System.out.println(json.writeValueAsString(read));
    }
    System.exit(0);
  }

  private static void start(File directory, long memory, long vcores, ObjectNode read) throws Exception {
    // As in a resource manager, the directory is on the class path, and the site's files are read first.
    var loader = new URLClassLoader(new URL[] {directory.toURI().toURL()}, ReadConfiguration.class.getClassLoader());
    Thread.currentThread().setContextClassLoader(loader);
    Configuration conf = new YarnConfiguration();
    // Only the directory's own files are read, wherever the site keeps its configuration.
    conf.set("yarn.scheduler.fair.allocation.file", "fair-scheduler.xml");
    conf.set("yarn.scheduler.configuration.store.class", "file");
    conf.setBoolean("yarn.node-labels.enabled", false);
    boolean fair = new File(directory, "fair-scheduler.xml").exists();
    AbstractYarnScheduler<?, ?> scheduler = fair ? new FairScheduler() : new CapacityScheduler();
    var context = new Context(conf, scheduler);
    if (scheduler instanceof CapacityScheduler capacity) {
      conf.addResource("capacity-scheduler.xml");
      capacity.setConf(conf);
    }
    scheduler.setRMContext(context.rm);
    scheduler.init(conf);
    try {
      Wire.put(read.putObject("smallest"), scheduler.getMinimumResourceCapability());
      Wire.put(read.putObject("largest"), scheduler.getMaximumResourceCapability());
      scheduler.handle(new NodeAddedSchedulerEvent(node(context, Wire.resource(memory, vcores))));
      ObjectNode queues = read.putObject("queues");
      if (scheduler instanceof FairScheduler it) {
        Wire.put(read.putObject("increment"), it.getIncrementResourceCapability());
        describe(it.getQueueManager().getRootQueue(), queues);
      } else {
        describe(((CapacityScheduler) scheduler).getRootQueue(), queues);
      }
    } finally {
      scheduler.stop();
    }
  }

  private static RMNode node(Context context, Resource size) {
    return Stub.of(RMNode.class).with("getNodeID", NodeId.newInstance("node", 1)).with("getHostName", "node")
        .with("getRackName", App.RACK).with("getState", NodeState.RUNNING).with("getTotalCapability", size)
        .with("getRMContext", context.rm).build();
  }

  private static void describe(CSQueue queue, ObjectNode queues) {
    ObjectNode into = queues.putObject(queue.getQueuePath());
    Wire.put(into.putObject("min"), queue.getEffectiveCapacity(""));
    Wire.put(into.putObject("max"), queue.getEffectiveMaxCapacity(""));
    into.put("protected", queue.getPreemptionDisabled()).put("stopped", queue.getState().name().equals("STOPPED"));
    if (queue instanceof LeafQueue leaf) {
      into.put("leaf", true).put("userLimit", leaf.getUserLimit()).put("userLimitFactor", leaf.getUserLimitFactor())
          .put("amShare", leaf.getMaxAMResourcePerQueuePercent())
          .put("policy", leaf.getOrderingPolicy() instanceof FairOrderingPolicy ? "fair" : "fifo")
          .put("maxApps", leaf.getMaxApplicationsPerUser() == 0 ? 0 : Math.min(leaf.getMaxApplications(), leaf.getMaxParallelApps()));
    } else {
      queue.getChildQueues().forEach(child -> describe(child, queues));
    }
  }

  private static void describe(FSQueue queue, ObjectNode queues) {
    ObjectNode into = queues.putObject(queue.getName());
    Wire.put(into.putObject("min"), queue.getMinShare());
    Wire.put(into.putObject("max"), queue.getMaxShare());
    into.put("leaf", queue.getChildQueues().isEmpty()).put("protected", !queue.isPreemptable())
        .put("policy", queue.getPolicy().getName().toLowerCase()).put("weight", queue.getWeight())
        .put("maxApps", queue.getMaxRunningApps()).put("amShare", Reflection.<Float>call(queue, "getMaxAMShare"))
        .put("minTimeout", Reflection.<Long>call(queue, "getMinSharePreemptionTimeout"))
        .put("fairTimeout", Reflection.<Long>call(queue, "getFairSharePreemptionTimeout"))
        .put("threshold", Reflection.<Float>call(queue, "getFairSharePreemptionThreshold"));
    queue.getChildQueues().forEach(child -> describe(child, queues));
  }
}

package snag;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.util.YarnVersionInfo;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;
import org.apache.log4j.Level;
import org.apache.log4j.LogManager;

/** Answers requests with one copy of Hadoop's classes. */
public final class Session implements UnaryOperator<String> {
  private static final String STEPS = "add update delete load set_capacity reserve revise replan archive list held "
      + "join leave submit ask heartbeat finish stop advance monitor reconfigure round order";
  /** Leaves Hadoop room to add windows and periods to a time. */
  private static final long MAX_TIME = 1L << 53;
  /** Admitting a periodic reservation takes time in the square of its occurrences. */
  private static final int MAX_LAPS = 100;

  private final ObjectMapper json = new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);
  private final boolean unusedResource;
  private final Set<String> warmedUp = new HashSet<>();
  private World world;

  /** With unusedResource, Hadoop knows a third resource type that nobody has or wants. */
  public Session(boolean unusedResource) {
    this.unusedResource = unusedResource;
    LogManager.getLoggerRepository().setThreshold(Level.OFF);
    var types = new Configuration(false);
    if (unusedResource) {
      types.set(YarnConfiguration.RESOURCE_TYPES, "unused");
    }
    ResourceUtils.resetResourceTypes(types);
  }

  /** Returns the reply, or null if the request starts a scenario with other resource types. */
  @Override
  public String apply(String line) {
    Thread.currentThread().setContextClassLoader(Session.class.getClassLoader());
    ObjectNode reply = json.createObjectNode();
    try {
      var request = json.readTree(line).fields().next();
      String kind = request.getKey();
      JsonNode body = request.getValue();
      switch (kind) {
        case "hello" -> greet(reply);
        case "plan", "capacity", "fair" -> {
          if (body.path("unused_resource").asBoolean() != unusedResource) {
            return null;
          }
          start(kind, body);
          reply.put("ok", true);
        }
        default -> Objects.requireNonNull(world, "no scenario is being played").play(kind, body, reply);
      }
    } catch (Unsupported e) {
      reply.removeAll().put("unsupported", e.getMessage());
      end();
    } catch (Exception | StackOverflowError | AssertionError e) {
      reply.removeAll().put("error", describe(e));
      end();
    }
    try {
      return json.writeValueAsString(reply);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void greet(ObjectNode reply) {
    reply.put("name", "Hadoop " + YarnVersionInfo.getVersion());
    reply.putArray("supports").add("plan").add("capacity").add("fair");
    ArrayNode steps = reply.putArray("steps");
    Arrays.stream(STEPS.split(" ")).forEach(steps::add);
    // Hadoop's plan trusts its callers, which have validated what they pass.
    reply.put("well_formed_only", true);
    reply.put("max_memory", Integer.MAX_VALUE).put("max_vcores", Integer.MAX_VALUE);
    reply.put("max_time", MAX_TIME).put("max_laps", MAX_LAPS);
  }

  private void start(String kind, JsonNode setup) throws Exception {
    if (warmedUp.add(kind)) {
      Warmup.of(kind).forEach(this::warmUp);
    }
    end();
    world = switch (kind) {
      case "plan" -> new PlanWorld(setup);
      case "capacity" -> new CapacityWorld(setup);
      default -> new FairWorld(setup);
    };
  }

  private void end() {
    if (world != null) {
      world.close();
      world = null;
    }
  }

  private void warmUp(String line) {
    apply(line.replace("UNUSED", String.valueOf(unusedResource)));
  }

  /** Names an exception's root cause, and where it was thrown. */
  private static String describe(Throwable thrown) {
    Throwable cause = ExceptionUtils.getRootCause(thrown);
    return cause.getClass().getSimpleName() + SlowRequestLog.place(cause.getStackTrace()) + ": " + cause.getMessage();
  }
}

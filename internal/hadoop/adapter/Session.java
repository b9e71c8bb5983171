package snag;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.util.YarnVersionInfo;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;
import org.apache.log4j.Level;
import org.apache.log4j.LogManager;

/** Answers requests with one copy of Hadoop's classes. */
public final class Session implements UnaryOperator<String> {
  private static final int FRAMES_QUOTED = 3;

  private final ObjectMapper json = new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);
  private final boolean unusedResource;
  private final Set<String> rehearsed = new HashSet<>();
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
        default -> world.play(kind, body, reply);
      }
    } catch (Unsupported e) {
      reply.removeAll().put("unsupported", e.getMessage());
    } catch (Exception | StackOverflowError | AssertionError e) {
      reply.removeAll().put("error", describe(e));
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
  }

  private void start(String kind, JsonNode setup) throws Exception {
    if (rehearsed.add(kind)) {
      Rehearsal.of(kind).forEach(this::rehearse);
    }
    if (world != null) {
      world.close();
      world = null;
    }
    world = switch (kind) {
      case "plan" -> new PlanWorld(setup);
      case "capacity" -> new CapacityWorld(setup);
      default -> new FairWorld(setup);
    };
  }

  private void rehearse(String line) {
    apply(line.replace("UNUSED", String.valueOf(unusedResource)));
  }

  /** Names an exception's root cause, and where it was thrown. */
  static String describe(Throwable thrown) {
    Throwable cause = ExceptionUtils.getRootCause(thrown);
    return cause + Arrays.stream(cause.getStackTrace())
        .filter(frame -> !frame.getClassName().startsWith("java."))
        .limit(FRAMES_QUOTED)
        .map(frame -> " at " + frame.getMethodName() + "(" + frame.getFileName() + ":" + frame.getLineNumber() + ")")
        .collect(Collectors.joining());
  }
}

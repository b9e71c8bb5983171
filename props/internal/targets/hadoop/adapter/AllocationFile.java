package snag;

import com.fasterxml.jackson.databind.JsonNode;
import org.apache.commons.text.StringEscapeUtils;

/** Writes a scenario's queues as fair-scheduler.xml. */
final class AllocationFile {
  private final StringBuilder xml = new StringBuilder();
  private final JsonNode queues;

  private AllocationFile(JsonNode queues) {
    this.queues = queues;
  }

  static String of(JsonNode queues) {
    var file = new AllocationFile(queues);
    file.queue(queues.get(0));
    // With these rules Hadoop adds no default queue of its own.
    return "<allocations>" + file.xml + "<queuePlacementPolicy><rule name='specified' create='false'/>"
        + "<rule name='reject'/></queuePlacementPolicy></allocations>";
  }

  private void queue(JsonNode queue) {
    xml.append("<queue name=\"").append(StringEscapeUtils.escapeXml10(Settings.shortName(queue))).append("\">");
    element("schedulingPolicy", queue.path("policy").asText());
    element("weight", Wire.number(queue.path("weight")));
    element("minResources", amount(queue.path("min")));
    if (queue.hasNonNull("max")) {
      element("maxResources", amount(queue.path("max")));
    }
    if (queue.path("max_apps").asInt() >= 0) {
      element("maxRunningApps", queue.path("max_apps").asText());
    }
    timeout("minSharePreemptionTimeout", queue.path("min_timeout").asLong());
    timeout("fairSharePreemptionTimeout", queue.path("fair_timeout").asLong());
    element("fairSharePreemptionThreshold", Wire.fraction(queue.path("threshold")));
    element("allowPreemptionFrom", String.valueOf(!queue.path("protected").asBoolean()));
    var children = Settings.children(queues, queue);
    if (children.isEmpty()) {
      JsonNode share = queue.path("am_share");
      element("maxAMShare", share.asDouble() < 0 ? "-1" : Wire.fraction(share));
    }
    children.forEach(this::queue);
    xml.append("</queue>");
  }

  /** Spells out even "never", which would otherwise be inherited over. */
  private void timeout(String name, long milliseconds) {
    element(name, String.valueOf((milliseconds < 0 ? Long.MAX_VALUE : milliseconds) / 1000));
  }

  private static String amount(JsonNode amount) {
    var resource = Wire.resource(amount);
    return resource.getMemorySize() + " mb, " + resource.getVirtualCores() + " vcores";
  }

  private void element(String name, String text) {
    xml.append("<%1$s>%2$s</%1$s>".formatted(name, text));
  }
}

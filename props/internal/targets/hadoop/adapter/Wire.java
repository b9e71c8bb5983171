package snag;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import org.apache.hadoop.yarn.api.records.Resource;

/** Converts between the protocol's values and Hadoop's. */
final class Wire {
  private Wire() {}

  /** Reads the fields memory and vcores; a missing one is zero. */
  static Resource resource(JsonNode from) {
    return resource(from.path("memory").asLong(), from.path("vcores").asLong());
  }

  static Resource resource(long memory, long vcores) {
    return Resource.newInstance((long) narrow(memory), narrow(vcores));
  }

  /** Hadoop holds counts and vcores in 32 bits, and memory too in its averages. */
  static int narrow(long amount) {
    if (amount != (int) amount) {
      throw new Unsupported(amount + " does not fit in Hadoop's 32 bits");
    }
    return (int) amount;
  }

  static ObjectNode put(ObjectNode into, Resource resource) {
    return into.put("memory", resource.getMemorySize()).put("vcores", resource.getVirtualCores());
  }

  /** Spells a number as an operator would in a configuration file. */
  static String number(JsonNode number) {
    return number.decimalValue().toPlainString();
  }

  /** Spells a percentage as a fraction of one. */
  static String fraction(JsonNode percent) {
    return percent.decimalValue().movePointLeft(2).toPlainString();
  }
}

package snag;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;

/** One scenario being played. */
interface World {
  /** Plays the step called kind, and fills in the reply. */
  void play(String kind, JsonNode step, ObjectNode reply) throws Exception;

  /** Ends the scenario. */
  default void close() {}
}

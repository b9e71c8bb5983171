package example;

import java.time.Duration;
import java.time.Instant;

final class Delivery {
  private Delivery() {}

  static Instant due(Instant ordered) {
    return ordered.plus(Duration.ofHours(1));
  }
}

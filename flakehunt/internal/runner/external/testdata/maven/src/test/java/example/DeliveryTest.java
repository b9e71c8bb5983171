package example;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.junit.Test;

public class DeliveryTest {
  @Test
  public void arrivesTheSameDay() {
    Instant now = Instant.now();
    assertEquals(now.truncatedTo(ChronoUnit.DAYS), Delivery.due(now).truncatedTo(ChronoUnit.DAYS));
  }

  @Test
  public void arrivesAfterTheOrder() {
    Instant now = Instant.now();
    assertTrue(Delivery.due(now).isAfter(now));
  }
}

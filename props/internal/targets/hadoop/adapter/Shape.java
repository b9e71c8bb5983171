package snag;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.reservation.ReservationInterval;

/** A request's intervals as Hadoop's plan expects them: folded onto the period, and each once. */
final class Shape {
  final long period;
  final long start;
  final long end;
  final Map<ReservationInterval, Resource> amounts = new TreeMap<>();
  private long totalMemory;
  private long totalVcores;

  Shape(JsonNode request) {
    period = request.path("period").asLong();
    long first = Long.MAX_VALUE;
    long last = 0;
    for (JsonNode interval : request.path("intervals")) {
      long from = interval.path("from").asLong();
      long to = interval.path("to").asLong();
      fold(from, to, Wire.resource(interval));
      first = Math.min(first, from);
      last = Math.max(last, to);
    }
    start = request.path("start").asLong(first);
    long stated = request.path("end").asLong(last);
    // Hadoop takes the span of one occurrence, and a folded one is at most a period long.
    end = period > 0 && stated - start > period ? start + period : stated;
    if (!amounts.keySet().stream().allMatch(this::covers)) {
      throw new Unsupported("Hadoop relies on a reservation's start and end to cover its intervals");
    }
  }

  private boolean covers(ReservationInterval interval) {
    if (period == 0) {
      return start <= interval.getStartTime() && interval.getEndTime() <= end;
    }
    long from = start + Math.floorMod(interval.getStartTime() - start, period);
    return end - start == period || from + interval.getEndTime() - interval.getStartTime() <= end;
  }

  private void fold(long from, long to, Resource amount) {
    if (period == 0) {
      add(from, to, amount, 1);
      return;
    }
    long offset = from % period;
    long rest = (to - from) % period;
    add(0, period, amount, (to - from) / period);
    add(offset, Math.min(offset + rest, period), amount, 1);
    add(0, offset + rest - period, amount, 1);
  }

  private void add(long from, long to, Resource amount, long times) {
    if (from >= to || times == 0) {
      return;
    }
    long memory = amount.getMemorySize() * Wire.narrow(times);
    long vcores = amount.getVirtualCores() * times;
    // Hadoop sums the intervals where they overlap, so their total must fit too.
    totalMemory = Wire.narrow(totalMemory + memory);
    totalVcores = Wire.narrow(totalVcores + vcores);
    amounts.merge(new ReservationInterval(from, to), Wire.resource(memory, vcores),
        (a, b) -> Wire.resource(a.getMemorySize() + b.getMemorySize(), a.getVirtualCores() + b.getVirtualCores()));
  }
}

package snag;

import org.apache.hadoop.yarn.api.records.Resource;

/**
 * Declines requests that would merely be slow, or too large for Hadoop's types. Its plan walks
 * through time one window or one period at a time, so a year of one-millisecond windows would be
 * taken for a hang.
 */
final class WorkLimit {
  private static final long MAX_STRIDES = 30_000;

  private final long window;
  private long shortestPeriod;
  private long earliest = Long.MAX_VALUE;
  private long longest;

  /** The window is 0 for a policy that has none. */
  WorkLimit(long maxPeriod, long window) {
    this.window = window;
    shortestPeriod = maxPeriod;
  }

  void allow(long start, long end, long period, Resource capacity) {
    if (period > 0) {
      shortestPeriod = Math.min(shortestPeriod, period);
    }
    earliest = Math.min(earliest, start);
    longest = Math.max(longest, end - start);
    allowStrides(longest + 2 * window, shortestPeriod);
    if (window > 0) {
      // The average is sampled from the user's last change before the request, however long ago.
      allowStrides(end - earliest, window);
      double area = (double) Math.max(capacity.getMemorySize(), capacity.getVirtualCores()) * (longest + 2 * window);
      if (area > Long.MAX_VALUE || area / window > Integer.MAX_VALUE) {
        throw new Unsupported("the area under the capacity does not fit the types of Hadoop's average");
      }
    }
  }

  static void allowStrides(long distance, long stride) {
    if (distance / stride > MAX_STRIDES) {
      throw new Unsupported("Hadoop would walk " + distance + " ms in strides of " + stride + " ms");
    }
  }
}

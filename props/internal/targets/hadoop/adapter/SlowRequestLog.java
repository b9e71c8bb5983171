package snag;

import java.util.Arrays;
import java.util.stream.Collectors;

/** Says on stderr where a slow request is, so that the report of a hang can name the loop. */
final class SlowRequestLog {
  private static final long INTERVAL_MS = 250;
  private static final int FRAMES_QUOTED = 3;

  /** Odd while a request is being answered. Only the worker writes it. */
  private volatile long turn;

  SlowRequestLog(Thread worker) {
    var watcher = new Thread(() -> watch(worker));
    watcher.setDaemon(true);
    watcher.start();
  }

  void begin() {
    turn++;
  }

  void end() {
    turn++;
  }

  private void watch(Thread worker) {
    String told = "";
    try {
      while (true) {
        long seen = turn;
        Thread.sleep(INTERVAL_MS);
        // On a slow machine the first look may come before the loop, so a move is reported too.
        String place = seen % 2 == 1 && seen == turn ? place(worker.getStackTrace()) : "";
        if (!place.isEmpty() && !place.equals(told)) {
          System.err.println("busy" + place);
        }
        told = place;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Names the innermost frames that are in the resource manager. */
  static String place(StackTraceElement[] stack) {
    return Arrays.stream(stack)
        .filter(frame -> frame.getClassName().startsWith("org.apache.hadoop.yarn.server."))
        .limit(FRAMES_QUOTED)
        .map(frame -> " at " + frame.getMethodName() + "(" + frame.getFileName() + ":" + frame.getLineNumber() + ")")
        .collect(Collectors.joining());
  }
}

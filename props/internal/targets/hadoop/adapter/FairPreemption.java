package snag;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.PriorityBlockingQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FSContext;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler;

/**
 * Runs the fair scheduler's preemption thread inline and on virtual time. Its loop and its kill
 * tasks are Hadoop's own; only the queue that it waits on and its timer are replaced.
 */
final class FairPreemption {
  private record Kill(long due, TimerTask task) {}

  private final Thread loop;
  private final Queue<Kill> kills = new ArrayDeque<>();
  private long now;

  @SuppressWarnings("unchecked")
  FairPreemption(FairScheduler scheduler) throws ReflectiveOperationException {
    loop = (Thread) Reflection.field(FairScheduler.class, "preemptionThread").get(scheduler);

    var timer = Reflection.field(loop.getClass(), "preemptionTimer");
    ((Timer) timer.get(loop)).cancel();
    Timer virtual = new Timer(true) {
      @Override
      public void schedule(TimerTask task, long delay) {
        kills.add(new Kill(now + delay, task));
      }
    };
    virtual.cancel(); // Ends the thread that every Timer starts.
    timer.set(loop, virtual);

    Object starved = Reflection.field(FSContext.class, "starvedApps").get(scheduler.getContext());
    var waiting = Reflection.field(starved.getClass(), "appsToProcess");
    var order = ((PriorityBlockingQueue<Object>) waiting.get(starved)).comparator();
    waiting.set(starved, new PriorityBlockingQueue<Object>(10, order) {
      @Override
      public Object take() throws InterruptedException {
        if (isEmpty()) {
          throw new InterruptedException(); // The loop's own way out.
        }
        return super.take();
      }
    });
  }

  /** Finds and warns victims for every starved app. */
  void warn(long time) {
    now = time;
    loop.run();
  }

  void killOverdue(long time) {
    while (!kills.isEmpty() && kills.peek().due <= time) {
      kills.remove().task.run();
    }
  }
}

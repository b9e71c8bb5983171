package snag;

import java.io.BufferedReader;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Answers Snag's protocol with Hadoop's classes. The adapter only translates: it corrects no
 * answer and judges none.
 */
public final class Adapter {
  private final UnaryOperator<String> twoResources = new Session(false);
  private UnaryOperator<String> threeResources;
  private UnaryOperator<String> current = twoResources;

  public static void main(String[] args) throws Exception {
    OutputStream replies = new FileOutputStream(FileDescriptor.out);
    System.setOut(System.err);
    var requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    var adapter = new Adapter();
    var slowRequests = new SlowRequestLog(Thread.currentThread());
    for (String line; (line = requests.readLine()) != null; ) {
      slowRequests.begin();
      String reply = adapter.answer(line);
      slowRequests.end();
      replies.write((reply + "\n").getBytes(StandardCharsets.UTF_8));
    }
    // Some of Hadoop's constructors leave idle timers that would keep the JVM alive.
    System.exit(0);
  }

  private String answer(String line) throws Exception {
    String reply = current.apply(line);
    if (reply == null) {
      current = current == twoResources ? threeResources() : twoResources;
      reply = current.apply(line);
    }
    return reply;
  }

  /** Hadoop keeps the number of resource types in constants, so a third needs fresh classes. */
  @SuppressWarnings("unchecked")
  private UnaryOperator<String> threeResources() throws Exception {
    if (threeResources == null) {
      List<URL> path = new ArrayList<>();
      for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
        path.add(new File(entry).toURI().toURL());
      }
      var loader = new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
      Thread.currentThread().setContextClassLoader(loader);
      Class<?> session = loader.loadClass(Session.class.getName());
      threeResources = (UnaryOperator<String>) session.getConstructor(boolean.class).newInstance(true);
    }
    return threeResources;
  }
}
